#version 460
// fires: subgroup-cse
// count: 1 OpGroupNonUniformBallot\b
// count: 1 OpGroupNonUniformIAdd
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
layout(push_constant) uniform Push { uint n; uint m; } push;
void main() {
    bool odd = (u[gl_LocalInvocationIndex] & 1) == 1;
    uint sum = subgroupAdd(subgroupBallot(odd).x ^ gl_LocalInvocationIndex);
    if (push.n > 1) f[gl_LocalInvocationIndex] = float(subgroupBallot(odd).x);
    u[gl_LocalInvocationIndex] = sum * subgroupAdd(subgroupBallot(odd).x ^ gl_LocalInvocationIndex);
}
