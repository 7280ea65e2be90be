#version 460
// declines: dead-stores
// count: 2 OpStore
// run: no
#extension GL_EXT_shared_memory_block : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };
shared Written { uint written[8]; };
shared Read { uint seen[8]; };

void main() {
    uint i = gl_LocalInvocationIndex, a = data[i];
    written[i] = a;
    barrier();
    data[i] = seen[7u - i];
}
