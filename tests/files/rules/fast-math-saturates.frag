#version 460
// Only the maximum that has no other use goes into a clamp.
// flags: --fast-math
// fires: simplify-float
// count: 1 FClamp
// count: 1 FMin
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
void main() {
    float positive = max(v.y, 0.0);
    color = vec4(min(max(v.x, 0.0), 1.0), min(positive, 1.0), positive, 1);
}
