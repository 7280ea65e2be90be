#version 460
// compile: -gV
// flags: --strip-nonsemantic
// not: NonSemantic|non_semantic|OpExtInst %void
// count: 1 OpName %main
#extension GL_EXT_debug_printf : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() { u[gl_LocalInvocationIndex] = 1; debugPrintfEXT("lane %u", gl_LocalInvocationIndex); }
