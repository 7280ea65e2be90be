#version 460
// flags: --inline-all -Os
// fires: inline
// not: OpFunctionCall
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
uint scramble(uint x) { x ^= x >> 16; x *= 0x7feb352du; x ^= x >> 15; x *= 0x846ca68bu; x ^= x >> 14; return x + (x << 3); }
void main() { u[gl_LocalInvocationIndex] = scramble(scramble(scramble(scramble(u[gl_LocalInvocationIndex])))); }
