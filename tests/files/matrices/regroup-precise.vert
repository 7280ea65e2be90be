#version 460
// flags: --regroup-matrices
// declines: regroup-matrices
// count: 1 OpMatrixTimesMatrix
layout(binding = 0) uniform Camera { mat4 projection, view; };
layout(location = 0) in vec4 position;

void main() {
    precise vec4 clip = projection * view * position;
    gl_Position = clip;
}
