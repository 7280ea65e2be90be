#version 460
// declines: vectorize
// count: 2 OpFMul %float
layout(location = 0) in float a;
layout(location = 1) in float b;
layout(location = 2) in float c;
layout(location = 3) in float d;
layout(location = 0) out vec2 color;

void main() {
    color = vec2(a * b, c * d);
}
