#version 460
// uniform: counter afterUniformExit counterPastContinue counterPastBreak fixedBeforeLoop afterReturnInLoop
// divergent: afterDivergentExit skipped afterBreakPastContinue inBreakBlock
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
layout(push_constant) uniform Push { uint n; uint m; } push;
void main() {
    uint i, j, k, l, m, taken = 0, before = push.m;
    for (i = 0; i < push.n; i++) {
        uint counter = i, skipped = taken;
        if (gl_LocalInvocationIndex % 3 == i) continue;
        uint counterPastContinue = i;
        taken++;
    }
    for (j = 0; ; j++) {
        if (j >= gl_LocalInvocationIndex % 5) { uint inBreakBlock = j; break; }
        uint counterPastBreak = j;
    }
    for (k = 0; k < 9; k++) { if (gl_LocalInvocationIndex % 4 == k) continue; if (k >= 2) break; }
    for (m = 0; m < push.n; m++) if (gl_LocalInvocationIndex == m) return;
    uint afterUniformExit = i, afterDivergentExit = j, afterBreakPastContinue = k;
    uint fixedBeforeLoop = before, afterReturnInLoop = m;
    u[gl_LocalInvocationIndex] = i + j + k + m + taken;
}
