#version 460
// fires: vectorize
// count: 1 OpFSub %v4float
// not: OpF(Sub|Mul) %float
layout(location = 0) in vec4 first;
layout(location = 1) in vec4 second;
layout(location = 0) out vec4 color;

void main() {
    vec4 a = first * 2.0, b = second + 1.0;
    color = vec4(a.x * b.x - a.x, a.y * b.y - a.y, a.z * b.z - a.z, a.w * b.w - a.w);
}
