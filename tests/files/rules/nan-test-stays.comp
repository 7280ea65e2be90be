#version 460
// flags: --fast-math
// declines: simplify-logic
// count: 2 OpFUnordNotEqual|OpIsNan
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() { float x = f[gl_LocalInvocationIndex]; u[gl_LocalInvocationIndex] = uint(x != x) + uint(isnan(x)); }
