#version 460
// flags: --disable inline
// declines: promote
// count: 1 OpVariable .* Private
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
uint total;
void add() { total += u[gl_LocalInvocationIndex]; }
void main() { total = 1; add(); u[gl_LocalInvocationIndex] = total; }
