#version 460
// flags: --subgroup-atomics
// fires: subgroup-atomics
// check: OpGroupNonUniformUMin 
// check: OpGroupNonUniformUMax 
// check: OpGroupNonUniformSMin 
// check: OpGroupNonUniformSMax 
// check: OpGroupNonUniformBitwiseAnd 
// check: OpGroupNonUniformBitwiseOr 
// check: OpGroupNonUniformBitwiseXor 
// count: 7 if .*OpAtomic
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[5]; int s[2]; uint values[32]; };
void main() {
    uint own = values[gl_LocalInvocationIndex];
    atomicMin(u[0], own);
    atomicMax(u[1], own);
    atomicMin(s[0], int(own) - 5);
    atomicMax(s[1], int(own) - 5);
    atomicAnd(u[2], ~own);
    atomicOr(u[3], own);
    atomicXor(u[4], own);
}
