#version 460
// declines: merge-stores
// count: 2 OpStore
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uvec2 pairs[32]; };
void main() { pairs[gl_LocalInvocationIndex].x = 1; pairs[gl_LocalInvocationIndex].y = gl_LocalInvocationIndex; }
