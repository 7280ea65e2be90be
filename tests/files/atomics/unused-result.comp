#version 460
// flags: --subgroup-atomics
// fires: subgroup-atomics
// check: OpCapability GroupNonUniformArithmetic
// check: OpGroupNonUniformIAdd .* Reduce
// check: OpGroupNonUniformElect
// check: if .*OpAtomicIAdd
// not: ExclusiveScan|BroadcastFirst
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint total; uint values[32]; };
void main() {
    atomicAdd(total, values[gl_LocalInvocationIndex]);
}
