#version 460
// fires: forward-memory
// count: 1 OpLoad %float
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() { f[gl_LocalInvocationIndex] = f[gl_LocalInvocationIndex] * 2.0; u[gl_LocalInvocationIndex] = 3; f[gl_LocalInvocationIndex + 32] = f[gl_LocalInvocationIndex]; }
