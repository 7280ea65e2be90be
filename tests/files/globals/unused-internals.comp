#version 460
// fires: dead-globals
// not: Workgroup$|OpTypeMatrix
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
shared mat3 unused;
void main() { u[gl_LocalInvocationIndex] = 1; }
