#version 460
// declines: value-numbering
// count: 2 OpUDiv
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    uint x = u[gl_LocalInvocationIndex];
    if (x > 4) u[gl_LocalInvocationIndex] = 100 / x; else if (x > 0) f[gl_LocalInvocationIndex] = float(100 / x);
}
