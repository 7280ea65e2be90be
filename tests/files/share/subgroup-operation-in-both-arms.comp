#version 460
// declines: share-branches
// count: 2 if .*OpGroupNonUniformIAdd
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    uint i = gl_LocalInvocationIndex, a = data[i];
    if (i > 2u) data[i + 8u] = subgroupAdd(a);
    else data[i + 16u] = subgroupAdd(a);
}
