#version 460
// declines: unroll
// check: loop .*OpFunctionCall
// count: 3 OpFunctionCall
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
uint mixed(uint x) {
    for (uint i = 0; i < (x & 3); i++) { x ^= x >> 16; x *= 0x7feb352du; x ^= x >> 15; x *= 0x846ca68bu; x ^= x >> 14; x += x << 3; }
    return x;
}
void main() {
    uint x = mixed(mixed(u[gl_LocalInvocationIndex]));
    for (int i = 0; i < 3; i++) x = mixed(x);
    u[gl_LocalInvocationIndex] = x;
}
