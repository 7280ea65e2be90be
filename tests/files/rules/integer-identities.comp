#version 460
// fires: simplify-integer
// not: OpIMul|OpBitwise|OpISub|OpShiftLeft
// count: 1 OpIAdd %uint %\w+ %uint_3$
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    uint x = u[gl_LocalInvocationIndex], zero = 0, one = 1;
    u[gl_LocalInvocationIndex] = ((((x * one) | zero) << zero) + 5) - 2;
}
