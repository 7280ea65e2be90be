#version 460
// flags: --fast-math
// declines: simplify-float
// not: OpDot
layout(location = 0) in vec4 first;
layout(location = 1) in vec4 second;
layout(location = 0) out float color;

void main() {
    vec4 a = abs(first), b = abs(second);
    precise float sum = a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
    color = sum;
}
