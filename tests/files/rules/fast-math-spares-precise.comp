#version 460
// flags: --fast-math
// declines: simplify-float
// count: 2 OpFMul
// count: 2 NoContraction
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() { precise float y = (f[gl_LocalInvocationIndex] * 3.0) * 5.0; f[gl_LocalInvocationIndex] = y; }
