#version 460
// flags: --regroup-matrices
// fires: regroup-matrices
// not: OpMatrixTimesMatrix
// check: OpVectorTimesMatrix %v2float
// check: OpVectorTimesMatrix %v4float
layout(binding = 0) uniform Camera { mat2x3 a; mat4x2 b; };
layout(location = 0) in vec3 position;

void main() {
    gl_Position = position * (a * b);
}
