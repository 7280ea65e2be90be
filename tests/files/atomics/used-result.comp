#version 460
// Whatever the order of the lanes, each gets a range of its own, and the sum over those ranges is the same.
// flags: --subgroup-atomics
// fires: subgroup-atomics
// check: OpGroupNonUniformIAdd .* ExclusiveScan
// check: if .*OpAtomicIAdd
// check: OpGroupNonUniformBroadcastFirst
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint total; uint sum; uint values[32]; };
void main() {
    uint count = values[gl_LocalInvocationIndex] & 3u;
    uint first = atomicAdd(total, count);
    atomicAdd(sum, (2u * first + count) * count);
}
