#version 460
// flags: --subgroup-atomics
// fires: subgroup-atomics
// check: if if .*OpAtomicIAdd
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint total; uint values[32]; };
void main() {
    if (gl_LocalInvocationIndex != 0u) atomicAdd(total, values[gl_LocalInvocationIndex]);
}
