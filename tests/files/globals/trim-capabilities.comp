#version 460
// The sum is baked out. The ballot stays, and so does what it implies.
// flags: --freeze-spec-const --trim-capabilities
// not: Arithmetic|Float64|Clustered
// count: 2 OpCapability (GroupNonUniformBallot|Int64)$
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint64_t wide; uint data[]; };
layout(constant_id = 0) const bool WAVES = false;
void main() {
    uint v = data[gl_LocalInvocationIndex];
    if (WAVES) v = subgroupAdd(v) + subgroupClusteredMax(uint(double(v) * 0.3lf), 2);
    data[gl_LocalInvocationIndex] = subgroupBroadcastFirst(v);
}
