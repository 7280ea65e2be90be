#version 460
// analyze: --lints-only
// compile: -g
// run: no
// count: 2 > .*warning:
// check: > .*comp:15: warning: barrier . of 3
// check: > .*comp:17: warning: barrier . of 3
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
shared uint flag;
void main() {
    if (flag > gl_WorkGroupID.x) barrier();
    if (gl_SubgroupID == 0) barrier();
    if (gl_LocalInvocationIndex > 7) return;
    barrier();
}
