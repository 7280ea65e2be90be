#version 460
// A constant negative index is invalid even where it is never reached.
// check: OpCopyObject %int %int_n1
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() { int back = -1; if (u[0] == 0xdeadbeef) f[back] = 1.0; u[gl_LocalInvocationIndex + 1] = 3; }
