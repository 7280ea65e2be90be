#version 460
// fires: fold-subgroup
// not: = OpGroupNonUniform
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_clustered : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
layout(push_constant) uniform Push { uint n; uint m; } push;
void main() {
    uint n = push.n + gl_WorkGroupID.x * 0;
    uint a = subgroupBroadcastFirst(n) + subgroupMin(n) + subgroupInclusiveOr(n) + subgroupShuffle(n, gl_LocalInvocationIndex & 1);
    u[gl_LocalInvocationIndex] = a + uint(subgroupAny(n > 2)) + uint(subgroupAllEqual(n));
}
