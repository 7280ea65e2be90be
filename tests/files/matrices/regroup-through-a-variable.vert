#version 460
// flags: --regroup-matrices
// fires: regroup-matrices
// not: OpMatrixTimesMatrix
// count: 2 OpMatrixTimesVector
layout(binding = 0) uniform Camera { mat4 projection, view; vec4 lights[4]; int count; };
layout(location = 0) in vec4 position;
layout(location = 0) out vec4 sum;

void main() {
    mat4 whole = projection * view;
    if (count > 0) sum = lights[0];
    gl_Position = whole * position;
}
