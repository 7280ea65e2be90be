#version 460
// flags: --fast-math
// fires: simplify-float
// not: OpFSub|OpFDiv|OpFAdd
// count: 1 OpFMul %float %\w+ %float_1_5$
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() { float x = f[gl_LocalInvocationIndex], zero = 0.0; f[gl_LocalInvocationIndex] = (x * 3.0) / 2.0 + (x - x) + x * zero; }
