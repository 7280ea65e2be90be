#version 460
// declines: sink
// count: 1 ^\| .*OpLoad %v4float
// count: 1 ^\| .*OpLoad %float
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
layout(binding = 1) uniform Table { vec4 rows[32]; };
void main() {
    vec4 row = rows[gl_LocalInvocationIndex];
    float old = f[gl_LocalInvocationIndex];
    f[gl_LocalInvocationIndex] = 0.0;
    if (u[gl_LocalInvocationIndex] > 2) f[gl_LocalInvocationIndex + 32] = old;
    for (uint i = 0; i < gl_LocalInvocationIndex; i++) f[gl_LocalInvocationIndex] += row[i & 3];
}
