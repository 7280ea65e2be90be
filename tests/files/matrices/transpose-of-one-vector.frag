#version 460
// not: OpTranspose
layout(location = 0) in vec4 first;
layout(location = 1) in vec4 second;
layout(location = 0) out vec4 color;

void main() {
    vec4 a = abs(first);
    mat2 m = mat2(a.x, a.z, a.y, a.w);
    color = ((m * second.xy) * m).xyxy;
}
