#version 460
// fires: sink
// check: ^if \| .*OpLoad %v4float
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
layout(binding = 1) uniform Table { vec4 rows[32]; };
void main() { vec4 row = rows[gl_LocalInvocationIndex]; if (u[gl_LocalInvocationIndex] > 2) f[gl_LocalInvocationIndex] = dot(row, row); }
