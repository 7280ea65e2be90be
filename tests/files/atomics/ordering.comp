#version 460
// flags: --subgroup-atomics
// declines: subgroup-atomics
// count: 1 > .*left to each lane: it orders other accesses
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint total; uint values[32]; };
void main() {
    atomicAdd(total, 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
}
