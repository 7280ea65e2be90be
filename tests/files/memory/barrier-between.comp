#version 460
// declines: forward-memory dead-stores
// count: 1 OpLoad %float
// count: 3 OpStore
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
shared float cell;
void main() {
    if (gl_LocalInvocationIndex == 0) cell = 1.0;
    barrier();
    if (gl_LocalInvocationIndex == 1) cell = 2.0;
    barrier();
    f[gl_LocalInvocationIndex] = cell;
}
