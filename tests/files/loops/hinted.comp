#version 460
// fires: unroll
// not: OpLoopMerge|OpVariable .* Function
// count: 6 OpFMul
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    float powers[7];
    powers[0] = f[gl_LocalInvocationIndex];
    [[unroll]] for (int i = 1; i < 7; i++) powers[i] = powers[i - 1] * powers[0];
    f[gl_LocalInvocationIndex] = powers[6];
}
