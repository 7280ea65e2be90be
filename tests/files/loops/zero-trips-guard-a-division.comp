#version 460
// declines: hoist-invariants
// check: ^loop \| .*OpUDiv
// check: ^loop \| .*OpLoad %float
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    uint sum = 0, count = gl_LocalInvocationIndex, last = count - 1;
    for (uint i = 0; i < count; i++) sum += 100 / count + floatBitsToUint(f[last]);
    u[count] = sum;
}
