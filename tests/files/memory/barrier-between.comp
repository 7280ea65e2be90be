#version 460
// declines: forward-memory dead-stores
// count: 1 OpLoad %float
// count: 3 OpStore
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
shared float cell;
void main() {
    uint lane = gl_LocalInvocationIndex;
    if (lane == 0) cell = 1.0;
    barrier();
    if (lane == 1) cell = 2.0;
    barrier();
    f[lane] = cell;
}
