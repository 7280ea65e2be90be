#version 460
// fires: dead-stores
// count: 1 OpStore
// not: OpIMul
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };
shared uint scratch[8];

void main() {
    uint i = gl_LocalInvocationIndex, a = data[i];
    scratch[i] = a * a;
    barrier();
    data[i] = a + 1u;
}
