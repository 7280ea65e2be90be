#version 460
// fires: flatten
// count: 1 OpBranchConditional
// not: OpLogicalAnd
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() { uint x = u[gl_LocalInvocationIndex]; if (x > 1) { if (x * x != gl_LocalInvocationIndex) f[gl_LocalInvocationIndex] = 2.0; } }
