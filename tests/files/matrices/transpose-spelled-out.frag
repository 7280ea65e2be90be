#version 460
// fires: simplify-composite
// count: 1 OpTranspose
layout(location = 0) in vec4 first;
layout(location = 1) in vec4 second;
layout(location = 0) out vec4 color;

void main() {
    vec4 a = abs(first), b = abs(second);
    mat4x2 m = mat4x2(a.x, b.x, a.y, b.y, a.z, b.z, a.w, b.w);
    color = (m * a) * m;
}
