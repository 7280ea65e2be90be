#version 460
// The position must come out as in a shader without the loop.
// flags: --regroup-matrices
// fires: regroup-matrices
// not: OpMatrixTimesMatrix
layout(binding = 0) uniform Camera { mat4 projection, view; vec4 lights[4]; int count; };
layout(location = 0) in vec4 position;
layout(location = 0) out vec4 sum;

vec4 project(vec4 point) { return projection * view * point; }

void main() {
    gl_Position = project(position);
    sum = vec4(0);
    for (int i = 0; i < count; i++) sum += project(lights[i]);
}
