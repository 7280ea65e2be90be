#version 460
// fires: dead-stores
// not: OpVariable .* Function
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() { uint scratch[32]; scratch[gl_LocalInvocationIndex] = u[gl_LocalInvocationIndex]; f[gl_LocalInvocationIndex] = 1.0; }
