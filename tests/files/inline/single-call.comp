#version 460
// fires: inline
// not: OpFunctionCall
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
uint mix3(uint x) { x ^= x >> 16; x *= 0x7feb352du; return x ^ x >> 15; }
void main() { u[gl_LocalInvocationIndex] = mix3(u[gl_LocalInvocationIndex]); }
