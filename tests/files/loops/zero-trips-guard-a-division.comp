#version 460
// declines: hoist-invariants
// check: ^loop \| .*OpUDiv
// check: ^loop \| .*OpLoad %float
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    uint sum = 0;
    for (uint i = 0; i < gl_LocalInvocationIndex; i++) sum += 100 / gl_LocalInvocationIndex + floatBitsToUint(f[gl_LocalInvocationIndex - 1]);
    u[gl_LocalInvocationIndex] = sum;
}
