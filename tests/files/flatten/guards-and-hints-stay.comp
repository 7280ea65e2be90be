#version 460
// A division, a load, a costly arm and a hint.
// declines: flatten
// count: 4 OpBranchConditional
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    uint x = u[gl_LocalInvocationIndex];
    if (x != 0) x = 99 / x;
    if (x < 32) x = u[32 + x];
    if (x > 3) x = uint(floatBitsToInt(sin(exp2(sqrt(float(x)))))) >> 28;
    [[dont_flatten]] if (x > 1) x += 5;
    u[gl_LocalInvocationIndex] = x;
}
