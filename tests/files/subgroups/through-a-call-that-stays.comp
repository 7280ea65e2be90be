#version 460
// Only the second function's argument is uniform at every call.
// flags: --disable inline
// fires: fold-subgroup
// count: 1 = OpGroupNonUniformUMax
// not: OpGroupNonUniformUMin
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
layout(push_constant) uniform Push { uint n; uint m; } push;
uint largest(uint x) { return subgroupMax(x); }
uint smallest(uint x) { return subgroupMin(x); }
void main() { u[gl_LocalInvocationIndex] = largest(push.n) + largest(gl_LocalInvocationIndex) + smallest(push.n) + smallest(push.m); }
