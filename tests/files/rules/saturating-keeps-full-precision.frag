#version 310 es
// Only the minimum is relaxed, and it never sees a large negative number. The clamp does.
// flags: --fast-math
// fires: simplify-float
// count: 1 FClamp
// count: 1 RelaxedPrecision
precision mediump float;
layout(location = 0) in highp float a;
layout(location = 0) out float o;
void main() {
    mediump float x = max(a, 0.0);
    o = min(x, 1.0);
}
