#version 460
// declines: inline
// count: 4 OpFunctionCall
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
uint scramble(uint x) {
    x ^= x >> 16; x *= 0x7feb352du; x ^= x >> 15; x *= 0x846ca68bu; x ^= x >> 14;
    x += x << 3; x ^= x >> 11; x *= 0x2c1b3c6du; x ^= x >> 12; x *= 0x297a2d39u;
    return x ^ x >> 13;
}
void main() { u[gl_LocalInvocationIndex] = scramble(scramble(scramble(scramble(u[gl_LocalInvocationIndex])))); }
