#version 460
// declines: sink
// check: ^loop if \| .*OpLoad %uint
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
layout(binding = 1) readonly buffer Table { uint words[]; } tables[4];
void main() {
    uint wanted = gl_LocalInvocationIndex & 3, word;
    for (;;) {
        uint first = subgroupBroadcastFirst(wanted);
        if (first == wanted) { word = tables[first].words[gl_LocalInvocationIndex]; break; }
    }
    if (gl_LocalInvocationIndex > 4) u[gl_LocalInvocationIndex] = word;
}
