#version 460
// declines: constant-tables
// not: OpVariable .* Function %
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    uint edited[4] = uint[](2, 3, 5, 7), replaced[4] = uint[](2, 3, 5, 7);
    edited[gl_LocalInvocationIndex & 3] = 0;
    if (u[gl_LocalInvocationIndex] > 2) replaced = uint[](1, 1, 2, 3);
    u[gl_LocalInvocationIndex] = edited[u[gl_LocalInvocationIndex] & 3] + replaced[gl_LocalInvocationIndex & 3];
}
