#version 460
// analyze: --lints-only
// run: no
// check: > .*barrier 1 of 2, after the branch on %\d+, may be skipped
// check: > .*barrier 2 of 2, after the branch on %\d+, may be skipped
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
void main() { uint i = gl_GlobalInvocationID.x; if (i >= 100) return; data[i] = 1; barrier(); data[i + 1] += 2; barrier(); }
