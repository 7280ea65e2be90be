#version 460
// not: OpTranspose
layout(location = 0) in vec4 first;
layout(location = 1) in vec4 second;
layout(location = 0) out vec4 color;

void main() {
    vec4 a = abs(first), b = abs(second);
    mat4x2 m = mat4x2(a.x, b.x, b.y, a.y, a.z, b.z, a.w, b.w);
    color = (m * a) * m;
}
