#version 460
// compile: -g
// not: OpFunctionCall
// check: OpLine %\w+ 11\b
// check: OpIMul
// check: OpLine %\w+ 14\b
// check: OpBitwiseXor
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
uint square(uint x) {
    return x * x;
}
void main() {
    u[gl_LocalInvocationIndex] = square(u[gl_LocalInvocationIndex]) ^ 5;
}
