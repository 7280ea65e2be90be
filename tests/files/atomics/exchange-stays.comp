#version 460
// flags: --subgroup-atomics
// declines: subgroup-atomics
// not: GroupNonUniform
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint total; uint values[32]; };
void main() {
    atomicExchange(total, 1000u);
}
