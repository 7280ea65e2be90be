#version 460
// uniform: ballot vote first sum picked count clustered inclusive
// divergent: elect exclusive inverse shuffled prefix clusteredSum inclusiveSum
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_clustered : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
layout(push_constant) uniform Push { uint n; uint m; } push;
void main() {
    uvec4 ballot = subgroupBallot(gl_LocalInvocationIndex > 2);
    bool vote = subgroupAny(gl_LocalInvocationIndex > 2), elect = subgroupElect(), inverse = subgroupInverseBallot(ballot);
    uint first = subgroupBroadcastFirst(gl_LocalInvocationIndex), sum = subgroupAdd(gl_LocalInvocationIndex), picked = subgroupShuffle(gl_LocalInvocationIndex, push.n & 3);
    uint count = subgroupBallotBitCount(ballot), prefix = subgroupBallotExclusiveBitCount(ballot);
    uint clustered = subgroupClusteredMax(push.n, 2), inclusive = subgroupInclusiveAnd(push.n);
    uint clusteredSum = subgroupClusteredAdd(push.n, 2), inclusiveSum = subgroupInclusiveAdd(push.n);
    uint exclusive = subgroupExclusiveMax(push.n), shuffled = subgroupShuffle(gl_LocalInvocationIndex, gl_LocalInvocationIndex & 1);
    u[gl_LocalInvocationIndex] = first + sum + picked + count + prefix + clustered + inclusive + exclusive + shuffled;
}
