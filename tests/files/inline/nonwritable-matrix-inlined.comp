#version 450
// glslang marks an indexed constant NonWritable and initializes it; inlining must not turn that into a store.
// not: OpStore %indexable
// not: OpFunctionCall
layout(binding = 0) buffer I { uint i[]; };
layout(binding = 1) buffer O { vec4 o[]; };
const mat4 BAYER = mat4(0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5);
vec4 row(uint k) { return BAYER[k & 3u]; }
void main() { o[0] = row(i[0]); }
