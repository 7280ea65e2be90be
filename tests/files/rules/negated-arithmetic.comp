#version 460
// fires: simplify-integer
// not: OpSNegate
// count: 2 OpISub
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    uint i = gl_LocalInvocationIndex, a = data[i];
    data[i] = -(a + 3u);
    data[i + 8u] = -(a - i);
    data[i + 16u] = -(a * 5u);
}
