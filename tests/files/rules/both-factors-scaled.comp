#version 460
// fires: simplify-integer
// count: 2 OpIMul
// check: OpIMul .* %uint_15$
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    uint i = gl_LocalInvocationIndex, a = data[i];
    data[i] = (a * 3u) * (i * 5u);
}
