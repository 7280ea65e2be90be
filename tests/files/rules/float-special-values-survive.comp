#version 460
// declines: simplify-float
// count: 3 OpFAdd
// count: 1 OpFMul
// count: 1 OpFSub
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    float x = f[gl_LocalInvocationIndex], zero = 0.0;
    u[gl_LocalInvocationIndex] = floatBitsToUint(x + zero) ^ floatBitsToUint(x * zero) ^ floatBitsToUint(x - x);
    f[gl_LocalInvocationIndex] = (x + 1.0) + 2.0;
}
