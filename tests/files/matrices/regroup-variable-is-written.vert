#version 460
// flags: --regroup-matrices
// declines: regroup-matrices
// count: 1 OpMatrixTimesMatrix
layout(binding = 0) uniform Camera { mat4 projection, view; vec4 lights[4]; int count; };
layout(location = 0) in vec4 position;
layout(location = 0) out vec4 sum;

void shift(inout mat4 matrix) { matrix[3] += lights[1]; }

void main() {
    mat4 in_part = projection * view, in_a_branch = view, in_a_call = in_part, in_a_loop = in_part;
    if (count > 0) in_a_branch = in_part;
    in_part[2] = lights[0];
    shift(in_a_call);
    sum = in_a_branch * position + in_a_call * position;
    for (int i = 0; i < count; i++) {
        sum += in_a_loop * position;
        in_a_loop = view;
    }
    gl_Position = in_part * position;
}
