#version 460
// declines: simplify-integer
// count: 3 OpIMul
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    uint i = gl_LocalInvocationIndex, a = data[i];
    data[i] = (a * 3u) * (i * 5u);
    data[i + 8u] = a * 3u;
}
