#version 460
// In a divergent arm, after a merge that need not rejoin, and after some lanes have left.
// declines: subgroup-cse
// count: 4 = OpGroupNonUniformBallot\b
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    uint all = subgroupBallot(true).x;
    if (gl_LocalInvocationIndex % 3 == 0) f[gl_LocalInvocationIndex] = float(subgroupBallot(true).x);
    u[gl_LocalInvocationIndex] = all + subgroupBallot(true).x;
    if (gl_LocalInvocationIndex % 2 == 0) return;
    u[gl_LocalInvocationIndex] += subgroupBallot(true).x;
}
