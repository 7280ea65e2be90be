#version 460
// flags: --disable inline
// declines: dead-parameters dead-functions
// count: 1 OpFunctionParameter %_ptr_Function_uint
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void twice(inout uint x) { x *= 2; }
void main() { uint x = u[gl_LocalInvocationIndex]; twice(x); u[gl_LocalInvocationIndex] = x; }
