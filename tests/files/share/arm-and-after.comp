#version 460
// fires: share-branches
// count: 1 OpIMul
// not: if .*OpIMul
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    uint i = gl_LocalInvocationIndex, a = data[i];
    if (a > 5u) data[i + 8u] = a * i;
    data[i + 16u] = a * i;
}
