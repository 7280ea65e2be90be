#version 460
// declines: share-branches
// count: 2 OpIMul
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    uint i = gl_LocalInvocationIndex, a = data[i];
    if (a > 5u) data[i + 8u] = a * i;
    if (i == 3u) return;
    data[i + 16u] = a * i;
}
