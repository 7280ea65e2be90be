#version 460
// uniform: afterUniformIf afterUniformSwitch insideDivergentIf untouched
// divergent: afterDivergentIf afterDivergentSwitch withDivergentInput withUndefinedInput
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
layout(push_constant) uniform Push { uint n; uint m; } push;
void main() {
    uint a = 1, b = 1, c = 1, d = 1, e = 1, g, same = push.m;
    if (push.n > 2) { a = 2; e = gl_LocalInvocationIndex; }
    if (gl_LocalInvocationIndex > 2) { b = 2; g = 4; uint insideDivergentIf = push.n + 1; }
    switch (push.n) { case 1: c = 2; case 2: c++; }
    switch (gl_LocalInvocationIndex) { case 1: d = 2; }
    uint afterUniformIf = a, afterDivergentIf = b, afterUniformSwitch = c, afterDivergentSwitch = d;
    uint withDivergentInput = e, withUndefinedInput = g, untouched = same;
    u[gl_LocalInvocationIndex] = a + b + c + d + e;
}
