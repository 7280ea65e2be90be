#version 460
// declines: forward-memory hoist-invariants
// check: ^\| .*OpLoad %float
// check: ^loop \| .*OpLoad %float
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    float first = f[gl_LocalInvocationIndex];
    for (uint i = 0; i < gl_LocalInvocationIndex; i++) f[gl_LocalInvocationIndex] = f[gl_LocalInvocationIndex] * 0.5 + first;
}
