#version 460
// declines: split-aggregates promote
// count: 1 OpVariable %_ptr_Function__arr_uint
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    uint table[2];
    table[0] = u[gl_LocalInvocationIndex];
    table[1] = 5;
    table[gl_LocalInvocationIndex & 1] += 2;
    u[gl_LocalInvocationIndex] = table[0] * table[1];
}
