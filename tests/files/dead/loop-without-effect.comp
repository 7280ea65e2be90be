#version 460
// fires: dead-code
// not: OpLoopMerge|OpIMul
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() { uint x = 1; for (uint i = 0; i < gl_LocalInvocationIndex; i++) x *= 3; u[gl_LocalInvocationIndex] = 5; }
