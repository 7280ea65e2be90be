#version 460
// declines: select-to-phi
// count: 1 OpSelect\b
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    uint sum = 0;
    bool odd = false;
    for (uint i = 0; i < gl_LocalInvocationIndex; i++) { sum = sum * 3 + (odd ? 5 : 7); odd = !odd; }
    u[gl_LocalInvocationIndex] = sum;
}
