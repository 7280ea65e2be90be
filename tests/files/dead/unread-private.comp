#version 460
// fires: dead-stores
// count: 2 OpFunctionCall
// not: OpAccessChain %_ptr_Private
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };
uint history[4];

uint hash(uint seed) {
    uint a = seed;
    history[a & 3u] = a;
    a = (a ^ (a >> 1u)) * 3u + data[17];
    a = (a ^ (a >> 2u)) * 5u + data[18];
    a = (a ^ (a >> 3u)) * 7u + data[19];
    a = (a ^ (a >> 4u)) * 9u + data[20];
    a = (a ^ (a >> 5u)) * 11u + data[21];
    a = (a ^ (a >> 6u)) * 13u + data[22];
    a = (a ^ (a >> 7u)) * 15u + data[23];
    a = (a ^ (a >> 8u)) * 17u + data[24];
    return a;
}

void main() {
    uint i = gl_LocalInvocationIndex, a = data[i];
    data[i] = hash(a) + hash(i);
}
