#version 460
// uniform: doubledPush fromTable
// divergent: doubledLane earlyReturn fromWrittenArray
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
layout(push_constant) uniform Push { uint n; uint m; } push;
uint twice(uint x) { return x * 2; }
uint sign3() { if (gl_LocalInvocationIndex > 3) return 1; return 2; }
void main() {
    uint doubledPush = twice(push.n) + 1, doubledLane = twice(gl_LocalInvocationIndex) + 1, earlyReturn = sign3() + 1;
    uint table[2] = uint[](4, 5), written[2] = uint[](4, 5);
    if (gl_LocalInvocationIndex > 3) written[push.m & 1] = 6;
    uint fromTable = table[push.n & 1], fromWrittenArray = written[push.n & 1];
    u[gl_LocalInvocationIndex] = doubledPush + doubledLane + earlyReturn + fromTable + fromWrittenArray;
}
