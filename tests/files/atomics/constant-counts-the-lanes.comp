#version 460
// flags: --subgroup-atomics
// fires: subgroup-atomics
// check: OpCapability GroupNonUniformBallot
// check: OpGroupNonUniformBallotBitCount .* Reduce
// check: OpGroupNonUniformBallotBitCount .* ExclusiveScan
// not: GroupNonUniformArithmetic
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint total; uint values[32]; uint taken[32]; };
void main() {
    if (values[gl_LocalInvocationIndex] % 3u != 0u) taken[atomicAdd(total, 1u) & 31u] = 1000u;
}
