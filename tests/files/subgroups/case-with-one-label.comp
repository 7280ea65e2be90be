#version 460
// Lanes with the same selector are together in their case, so a broadcast there is uniform.
// run: no
// not: OpGroupNonUniformUMin
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; };
void main() {
    uint id = gl_LocalInvocationIndex;
    switch (id & 3u) {
    case 0u: u[id] = subgroupMin(subgroupBroadcastFirst(id)); break;
    default: u[id] = 0u;
    }
}
