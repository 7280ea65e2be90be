#version 460
// One is changed, one is of memory that changes, one is out of order, and push constants need a uniform index.
// declines: index-in-place
// count: 4 OpVariable .* Function
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) uniform Rig { uvec4 joints[8]; };
#define i gl_LocalInvocationIndex
layout(binding = 2) buffer Live { uvec4 live[8]; };
layout(push_constant) uniform Push { uvec4 pushed[2]; };
void main() {
    uvec4 changed[8] = joints, old[8] = live, near[2] = pushed;
    uint turned[4] = uint[](joints[0].y, joints[0].x, joints[0].z, joints[0].w);
    changed[i & 7u].x = 1u;
    if (data[65] == 12345u) live[1].x = 2u;
    data[i] = changed[data[i] & 7u].x + old[i & 7u].x + near[i & 1u].x + turned[i & 3u];
}
