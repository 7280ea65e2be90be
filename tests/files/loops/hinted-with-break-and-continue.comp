#version 460
// fires: unroll
// not: OpLoopMerge|OpVariable .* Function
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    uint x = u[gl_LocalInvocationIndex];
    [[unroll]] for (uint i = 0; i < 5; i++) {
        if (x % 3 == 0) { x += i; continue; }
        x = x * 7 + 1;
        if (x % 5 == 0) break;
    }
    u[gl_LocalInvocationIndex] = x;
}
