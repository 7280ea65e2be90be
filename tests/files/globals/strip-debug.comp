#version 460
// compile: -gVS
// flags: --strip-debug
// not: OpName|OpSource|OpLine|DebugInfo
// count: 1 OpString "lane %u"
#extension GL_EXT_debug_printf : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() { u[gl_LocalInvocationIndex] = 1; debugPrintfEXT("lane %u", gl_LocalInvocationIndex); }
