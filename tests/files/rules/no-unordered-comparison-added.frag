#version 450
// A short-circuit "or" of ordered comparisons gains no unordered one: naga reads those as ordered, and MSL
// needs an extra test.
// run: no
// not: OpFUnord
layout(location=0) in vec2 v;
layout(location=0) out vec4 o;
void main(){ o = vec4(0); if (v.x >= 0.9 || v.y >= 0.9) o = vec4(1); }
