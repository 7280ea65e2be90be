#version 460
// check: OpFMul %float
// check: OpFMul
// declines: vectorize
layout(location = 0) in vec4 first;
layout(location = 1) in vec4 second;
layout(location = 0) out vec2 color;

void main() {
    vec4 a = first, b = second;
    float x = a.x * b.x;
    color = vec2(x, x * b.y);
}
