#version 460
// fires: simplify-float
// not: OpFMul|OpFNegate|OpFSub|OpFDiv
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() { float one = 1.0, zero = 0.0; f[gl_LocalInvocationIndex + 32] = -(-((f[gl_LocalInvocationIndex] * one - zero) / one)); }
