#version 460
// flags: --regroup-matrices
// fires: regroup-matrices
// not: OpMatrixTimesMatrix
// count: 3 OpMatrixTimesVector
layout(binding = 0) uniform Camera { mat4 projection, view, model; };
layout(location = 0) in vec4 position;

void main() {
    gl_Position = projection * view * model * position;
}
