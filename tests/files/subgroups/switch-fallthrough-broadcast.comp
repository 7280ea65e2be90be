#version 460
// Lanes with different selectors need not be together in a case, even under maximal reconvergence, but must be
// after the switch; so `first` is divergent there and the minimum stays.
// run: no
// count: 1 = OpGroupNonUniformUMin\b
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_maximal_reconvergence : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Source { uint src[]; };
layout(binding = 1) buffer Result { uint dst[]; };
void main() [[maximally_reconverges]] {
    uint id = gl_LocalInvocationIndex, first;
    switch (src[id] & 1u) {
    case 0u: dst[id + 64u] = 1u;  // falls through
    default: first = subgroupBroadcastFirst(id);
    }
    dst[id] = subgroupMin(first);
}
