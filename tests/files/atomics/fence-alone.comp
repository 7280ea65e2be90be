#version 460
// flags: --subgroup-atomics
// declines: subgroup-atomics
// count: 1 > .*left to each lane: a memory barrier may tie it
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint total; uint values[32]; };
void main() {
    values[gl_LocalInvocationIndex] += 1u;
    memoryBarrierBuffer();
    atomicAdd(total, 1u);
}
