#version 460
// declines: dead-stores
// count: 2 OpStore
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };
shared uint scratch[8];

void main() {
    uint i = gl_LocalInvocationIndex, a = data[i];
    scratch[i] = a;
    barrier();
    data[i] = atomicAdd(scratch[7u - i], 1u);
}
