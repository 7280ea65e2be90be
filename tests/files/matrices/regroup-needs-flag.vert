#version 460
// declines: regroup-matrices
// count: 1 OpMatrixTimesMatrix
layout(binding = 0) uniform Camera { mat4 projection, view; };
layout(location = 0) in vec4 position;

void main() {
    gl_Position = projection * view * position;
}
