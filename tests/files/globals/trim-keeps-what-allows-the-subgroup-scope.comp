#version 460
// The ballot goes, but its capability is all that allows the barrier's scope.
// flags: --trim-capabilities
// check: OpCapability SubgroupBallotKHR
// run: no
#extension GL_ARB_shader_ballot : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint results[]; };
shared uint slots[32];
void main() {
    uint lane = gl_LocalInvocationIndex, unused = readFirstInvocationARB(7u);
    slots[lane] = lane;
    controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
    results[lane] = slots[lane ^ 1];
}
