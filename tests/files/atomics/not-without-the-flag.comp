#version 460
// declines: subgroup-atomics
// not: GroupNonUniform
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint total; uint values[32]; };
void main() {
    atomicAdd(total, values[gl_LocalInvocationIndex]);
}
