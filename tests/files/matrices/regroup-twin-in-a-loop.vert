#version 460
// The position must come out as in a shader without the loop.
// flags: --regroup-matrices
// fires: regroup-matrices
// not: OpMatrixTimesMatrix
layout(binding = 0) uniform Camera { mat4 projection, view; vec4 lights[4]; int count; };
layout(location = 0) in vec4 position;
layout(location = 0) out vec4 sum;

void main() {
    int i = 0;
    sum = vec4(0);
    do {
        vec4 light = projection * view * lights[i & 3];
        if (light.w > 0.0) sum += light;
    } while (++i < count);
    gl_Position = projection * view * position;
}
