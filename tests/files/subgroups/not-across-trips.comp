#version 460
// declines: subgroup-cse hoist-invariants
// count: 2 = OpGroupNonUniformBallot\b
// check: ^loop \| .*OpGroupNonUniformBallot
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    uint lane = gl_LocalInvocationIndex, trips = lane % 4, sum = subgroupBallot(true).x;
    for (uint i = 0; i < trips; i++) sum = sum * 3 + subgroupBallot(true).x;
    u[lane] = sum;
}
