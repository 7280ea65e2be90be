#version 460
// flags: --subgroup-atomics
// env: vulkan1.0
// declines: subgroup-atomics
// count: 1 > .*left to each lane: subgroup operations need SPIR-V 1.3
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint total; uint values[32]; };
void main() {
    atomicAdd(total, 1u);
}
