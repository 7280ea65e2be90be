#version 460
// declines: unroll
// count: 3 OpLoopMerge
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    uint x = u[gl_LocalInvocationIndex];
    for (uint i = 0; i < 100; i++) x = x * x + i;
    [[unroll]] for (uint i = 0; i < gl_LocalInvocationIndex; i++) x = x * 3 + i;
    [[dont_unroll]] for (uint i = 0; i < 2; i++) x = x * 5 + i;
    u[gl_LocalInvocationIndex] = x;
}
