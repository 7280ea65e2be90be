#version 460
// fires: value-numbering
// count: 1 OpIMul
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    uint x = u[gl_LocalInvocationIndex], y = gl_LocalInvocationIndex;
    u[y] = x * y;
    if (x > 2) f[y] = float(y * x);
}
