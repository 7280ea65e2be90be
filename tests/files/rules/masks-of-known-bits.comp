#version 460
// fires: simplify-integer
// count: 1 OpBitwiseAnd
// not: OpShift|OpBitwiseOr
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    uint i = gl_LocalInvocationIndex, a = data[i];
    data[i + 0u] = (a >> 24u) & 0x100u;
    data[i + 8u] = (a << 8u) & 0xffu;
    data[i + 16u] = (a | 0xf0u) & 0x30u;
    data[i + 24u] = (a | 0xf0u) & 0x0fu;
}
