#version 460
// declines: value-numbering
// count: 2 OpUDiv
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    uint lane = gl_LocalInvocationIndex, x = u[lane];
    if (x > 4) u[lane + 32] = 100 / x; else if (x > 0) f[lane] = float(100 / x);
}
