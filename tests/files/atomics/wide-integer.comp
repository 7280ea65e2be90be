#version 460
// flags: --subgroup-atomics
// run: no
// declines: subgroup-atomics
// count: 1 > .*left to each lane: subgroup operations on its type need a feature
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint64_t total; };
void main() {
    atomicAdd(total, 1ul);
}
