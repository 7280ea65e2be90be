#version 460
// flags: --subgroup-atomics
// declines: subgroup-atomics
// count: 4 > .*left to each lane: one lane runs it already
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint total; uint values[32]; };
void main() {
    uint sum = subgroupAdd(1u);
    if (subgroupElect()) atomicAdd(total, sum);
    if (all(equal(gl_LocalInvocationID, uvec3(0)))) atomicAdd(values[0], 2u);
    if (gl_LocalInvocationIndex == 1u && sum != 7u) atomicAdd(values[1], 3u);
    if (gl_LocalInvocationIndex != 0u) return;
    atomicAdd(values[2], 4u);
}
