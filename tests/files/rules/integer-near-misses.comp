#version 460
// declines: simplify-integer
// count: 4 OpUDiv|OpIMul|OpShiftLeftLogical|OpShiftRightArithmetic
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() { uint x = u[gl_LocalInvocationIndex]; u[gl_LocalInvocationIndex] = uint((int(x * 4 / 4) << 30) >> 30); }
