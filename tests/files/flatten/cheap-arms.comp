#version 460
// fires: flatten
// not: OpBranchConditional
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() { uint x = u[gl_LocalInvocationIndex]; if (x > 2) x = x * 3 + 1; else x ^= 9; u[gl_LocalInvocationIndex] = x; }
