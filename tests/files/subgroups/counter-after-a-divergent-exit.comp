#version 460
// declines: fold-subgroup
// count: 1 = OpGroupNonUniformUMax
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() { uint i = 0; while (i * i < gl_LocalInvocationIndex) i++; u[gl_LocalInvocationIndex] = subgroupMax(i); }
