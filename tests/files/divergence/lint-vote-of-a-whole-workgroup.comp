#version 460
// Only the second vote may be of half the workgroup.
// analyze: --lints-only
// run: no
// count: 1 > .*divergent-barrier
// check: > .*barrier 2 of 2
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
void main() {
    uint i = gl_LocalInvocationIndex;
    if (gl_SubgroupSize == 64 && subgroupAll(data[i] == 0)) return;
    barrier();
    if (gl_SubgroupSize >= 32 && subgroupAll(data[i] == 1)) return;
    barrier();
}
