#version 460
// fires: simplify-integer
// count: 1 OpBitwiseAnd
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() { uint x = u[gl_LocalInvocationIndex]; u[gl_LocalInvocationIndex] = ((x >> 28) & 15) + ((x >> 27) & 15); }
