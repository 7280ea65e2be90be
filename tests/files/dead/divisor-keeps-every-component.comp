#version 460
// An undefined divisor could be zero.
// flags: --disable vectorize
// declines: dead-components
// not: OpUndef
// count: 2 OpBitwiseOr
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() { u[gl_LocalInvocationIndex] = (uvec2(1000) / uvec2(gl_LocalInvocationIndex | 1, u[gl_LocalInvocationIndex] | 2)).x; }
