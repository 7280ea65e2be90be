#version 460
// compile: --keep-uncalled
// fires: dead-functions
// count: 1 OpFunctionEnd
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void clear() { f[0] = 0.0; }
void main() { u[gl_LocalInvocationIndex] = 1; }
