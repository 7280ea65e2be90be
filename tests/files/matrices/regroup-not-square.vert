#version 460
// flags: --regroup-matrices
// fires: regroup-matrices
// not: OpMatrixTimesMatrix
// check: OpMatrixTimesVector %v2float
// check: OpMatrixTimesVector %v4float
layout(binding = 0) uniform Camera { mat2x4 a; mat3x2 b; };
layout(location = 0) in vec3 position;

void main() {
    gl_Position = a * b * position;
}
