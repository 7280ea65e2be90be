#version 460
// The sum is of the lanes that leave in the same trip.
// declines: dead-branches
// check: ^loop if \| .*OpGroupNonUniformIAdd
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    for (uint i = 0; ; i++)
        if (i == gl_LocalInvocationIndex % 3) { u[gl_LocalInvocationIndex] = subgroupAdd(gl_LocalInvocationIndex); break; }
}
