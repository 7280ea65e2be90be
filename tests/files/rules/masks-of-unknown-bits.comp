#version 460
// declines: simplify-integer
// count: 3 OpBitwiseAnd
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    uint i = gl_LocalInvocationIndex, a = data[i];
    data[i] = (a >> 24u) & 0x180u;
    data[i + 8u] = (a << 8u) & 0x1ffu;
    data[i + 16u] = (a | 0xf0u) & 0x18u;
}
