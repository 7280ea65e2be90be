#version 460
// flags: --fast-math
// fires: simplify-float
// count: 1 OpMatrixTimesVector
// not: OpFAdd
layout(location = 0) in vec4 first;
layout(location = 1) in vec4 second;
layout(location = 0) out vec4 color;
layout(location = 2) in vec2 weights;

void main() {
    vec2 w = abs(weights);
    color = first * w.x + second * w.y;
}
