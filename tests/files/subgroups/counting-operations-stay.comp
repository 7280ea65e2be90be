#version 460
// declines: fold-subgroup
// count: 6 = OpGroupNonUniform
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_clustered : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
layout(push_constant) uniform Push { uint n; uint m; } push;
void main() {
    uint n = push.n;
    u[gl_LocalInvocationIndex] = subgroupAdd(n) + subgroupXor(n) + subgroupExclusiveMin(n) + subgroupBallot(true).x;
    f[gl_LocalInvocationIndex] = float(subgroupAllEqual(float(n))) + float(subgroupMax(gl_LocalInvocationIndex));
}
