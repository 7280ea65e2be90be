#version 460
// fires: promote
// not: OpVariable .* (Function|Private)
// count: 2 OpPhi
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
uint total;
void main() {
    total = 0;
    for (uint i = 0; i < gl_LocalInvocationIndex; i++) total += u[32 + i];
    u[gl_LocalInvocationIndex] = total;
}
