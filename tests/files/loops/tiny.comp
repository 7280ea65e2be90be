#version 460
// fires: unroll
// not: OpLoopMerge
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() { uint x = u[gl_LocalInvocationIndex]; for (uint i = 0; i < 3; i++) x = x * x + i; u[gl_LocalInvocationIndex] = x; }
