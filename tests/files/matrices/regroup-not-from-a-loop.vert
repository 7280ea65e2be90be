#version 460
// Another shader with the same position might keep its loop, and the two must agree.
// flags: --regroup-matrices
// fires: unroll
// declines: regroup-matrices
// count: 2 OpMatrixTimesMatrix
layout(binding = 0) uniform Camera { mat4 projection; mat4 joints[2]; };
layout(location = 0) in vec4 position;
void main() {
    mat4 whole = projection;
    for (int i = 0; i < 2; i++) whole = whole * joints[i];
    gl_Position = whole * position;
}
