#version 460
// flags: --fast-math
// fires: simplify-float
// count: 1 OpDot
// not: OpFAdd
layout(location = 0) in vec4 first;
layout(location = 1) in vec4 second;
layout(location = 0) out float color;

void main() {
    vec4 a = first * 2.0, b = second * 3.0;
    color = a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}
