#version 460
// compile: -gVS
// not: OpFunctionCall|OpVariable .* Function|DebugDeclare
// count: 1 DebugFunctionDefinition
// check: DebugInlinedAt %uint_\d+ %\w+$
// check: DebugInlinedAt %uint_\d+ %\w+ %\w+$
// check: DebugScope %\w+ %\w+$
// check: OpIMul
// check: DebugValue
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
uint square(uint x) { uint product = x * x; return product; }
uint outer(uint x) { return square(x) ^ 5; }
void main() { u[gl_LocalInvocationIndex] = outer(u[gl_LocalInvocationIndex]); }
