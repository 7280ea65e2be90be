#version 460
// fires: fold
// not: OpExtInst |OpIMul|OpFMul
// check: OpStore %\w+ %uint_42$
// check: OpStore %\w+ %float_12$
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    uint a = 6; float x = 16.0;
    u[gl_LocalInvocationIndex] = max(a, 2u) * 7;
    f[gl_LocalInvocationIndex] = sqrt(x) * 3.0;
}
