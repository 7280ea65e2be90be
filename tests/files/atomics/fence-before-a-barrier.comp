#version 460
// All lanes wait right after the fence, so it ties nothing to one lane.
// flags: --subgroup-atomics
// fires: subgroup-atomics
// check: OpGroupNonUniformUMax
// check: if .*OpAtomicUMax
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint total; uint values[32]; };
shared uint largest;
void main() {
    if (gl_LocalInvocationIndex == 0u) largest = 0u;
    memoryBarrierShared();
    barrier();
    atomicMax(largest, values[gl_LocalInvocationIndex]);
    barrier();
    values[gl_LocalInvocationIndex] = largest + 1u;
}
