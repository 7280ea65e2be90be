#version 460
// A partitioned EXCLUSIVE scan of a uniform value is not that value (the first lane of each partition gets the
// identity).
// run: no
// count: 1 = OpGroupNonUniformUMax .*PartitionedExclusiveScan
#extension GL_NV_shader_subgroup_partitioned : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Source { uint src[]; };
layout(binding = 1) buffer Result { uint dst[]; };
layout(push_constant) uniform Push { uint seed; };
void main() {
    uint id = gl_LocalInvocationIndex;
    dst[id] = subgroupPartitionedExclusiveMaxNV(seed, subgroupPartitionNV(src[id] & 3u));
}
