#version 460
// declines: dead-stores
// count: 2 OpStore
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() { u[gl_LocalInvocationIndex] = 1; if (gl_LocalInvocationIndex > 7) return; u[gl_LocalInvocationIndex] = 2; }
