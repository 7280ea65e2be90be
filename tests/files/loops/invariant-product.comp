#version 460
// fires: hoist-invariants
// check: ^\| .*OpFMul
// check: OpLoopMerge
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    float a = f[gl_LocalInvocationIndex], sum = 0.0;
    for (uint i = 0; i < gl_LocalInvocationIndex; i++) sum += a * a;
    f[gl_LocalInvocationIndex] = sum;
}
