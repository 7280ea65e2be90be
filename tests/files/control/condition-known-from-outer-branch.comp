#version 460
// fires: dead-branches
// count: 1 OpBranchConditional
// count: 1 OpStore
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    bool odd = (gl_LocalInvocationIndex & 1) == 1;
    if (odd) { if (odd) u[gl_LocalInvocationIndex] = 1; else f[gl_LocalInvocationIndex] = 2.0; }
}
