#version 460
// fires: subgroup-cse
// count: 2 = OpGroupNonUniformBallot\b
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_EXT_maximal_reconvergence : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() [[maximally_reconverges]] {
    uint all = subgroupBallot(true).x;
    if (gl_LocalInvocationIndex % 3 == 0) f[gl_LocalInvocationIndex] = 1.0;
    u[gl_LocalInvocationIndex] = all + subgroupBallot(true).x;
    if (gl_LocalInvocationIndex % 2 == 0) return;
    u[gl_LocalInvocationIndex] += subgroupBallot(true).x;
}
