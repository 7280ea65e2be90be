#version 460
// fires: dead-branches
// not: OpBranch|OpSwitch
// check: OpStore %\w+ %uint_30$
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    uint mode = 2, sum = 0;
    switch (mode) { case 1: sum += 1; case 2: sum += 10; case 3: sum += 20; break; default: sum = 99; }
    if (sum == 0) f[gl_LocalInvocationIndex] = 1.0;
    do { u[gl_LocalInvocationIndex] = sum; } while (sum > 50);
}
