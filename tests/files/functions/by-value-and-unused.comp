#version 460
// flags: --disable inline
// fires: dead-parameters
// count: 1 OpFunctionParameter %uint
// count: 1 OpFunctionParameter
// not: OpVariable .* Function
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
uint square(uint x, float unused) { return x * x; }
void main() { u[gl_LocalInvocationIndex] = square(u[gl_LocalInvocationIndex], f[gl_LocalInvocationIndex]); }
