#version 460
// flags: --subgroup-atomics
// declines: subgroup-atomics
// count: 1 > .*left to each lane: its address may differ between lanes
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint total; uint values[32]; };
void main() {
    atomicAdd(values[gl_LocalInvocationIndex & 3u], 1u);
}
