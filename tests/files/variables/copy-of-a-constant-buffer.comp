#version 460
// fires: index-in-place
// not: OpVariable .* Function
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) uniform Rig { uvec4 joints[8]; };
#define i gl_LocalInvocationIndex
void main() { uvec4 mine[8] = joints; data[i] = mine[data[i] & 7u].y; }
