#version 460
// fires: inline
// not: OpFunctionCall|OpSwitch
// count: 1 OpReturn
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void record(uint i) {
    if (u[i] % 3 == 0) return;
    f[i] = 1.0;
    u[i] = 7;
}
void main() { record(gl_LocalInvocationIndex); u[gl_LocalInvocationIndex] += 1; }
