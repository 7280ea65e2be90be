#version 460
// Before SPIR-V 1.4 the copy is made element by element.
// env: vulkan1.1
// fires: index-in-place
// not: OpVariable .* Function
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) uniform Rig { uvec4 joints[8]; };
#define i gl_LocalInvocationIndex
uint walk(uvec4 all[8], uint at) {
    for (uint n = 0; n < (data[64] & 3u); n++) at = at * at + (all[at & 7u].x ^ at >> 3) * all[n].z + (at << 5 | n) * (at - n);
    return at * 3u + (at >> 7) * (at ^ 5u) + (at | 9u) * (at & 77u);
}
void main() { data[i] = walk(joints, data[i]) + walk(joints, i); }
