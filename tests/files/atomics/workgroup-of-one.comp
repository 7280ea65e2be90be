#version 460
// flags: --subgroup-atomics
// declines: subgroup-atomics
// count: 1 > .*left to each lane: a workgroup has one lane
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint total; uint values[32]; };
void main() {
    atomicAdd(total, 1u);
}
