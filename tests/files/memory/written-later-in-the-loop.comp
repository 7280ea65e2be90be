#version 460
// declines: forward-memory hoist-invariants
// check: ^\| .*OpLoad %float
// check: ^loop \| .*OpLoad %float
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    uint lane = gl_LocalInvocationIndex;
    float first = f[lane];
    for (uint i = 0; i < lane; i++) f[lane] = f[lane] * 0.5 + first;
}
