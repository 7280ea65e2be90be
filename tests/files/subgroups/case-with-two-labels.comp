#version 460
// The lanes of each label may run the case apart, and each group then has its own first lane.
// run: no
// count: 1 OpGroupNonUniformUMin
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; };
void main() {
    uint id = gl_LocalInvocationIndex, first;
    switch (id & 3u) {
    case 0u: case 1u: first = subgroupBroadcastFirst(id); break;
    default: return;
    }
    u[id] = subgroupMin(first);
}
