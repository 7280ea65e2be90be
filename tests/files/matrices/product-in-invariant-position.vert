#version 460
// flags: --fast-math
// declines: simplify-float
// not: OpMatrixTimesVector
layout(location = 0) in vec4 first;
layout(location = 1) in vec4 second;
layout(location = 2) in vec2 weights;
invariant gl_Position;

void main() {
    vec2 w = abs(weights);
    gl_Position = first * w.x + second * w.y;
}
