#version 460
// fires: flatten
// check: ^\| .*OpGroupNonUniformUMax
// check: ^if \| .*OpGroupNonUniformUMin
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
layout(push_constant) uniform Push { uint n; uint m; } push;
void main() {
    uint x = u[gl_LocalInvocationIndex];
    if (push.n > 1) x = subgroupMax(x);
    x += gl_LocalInvocationIndex;
    if (gl_LocalInvocationIndex % 2 == 1) x = subgroupMin(x);
    u[gl_LocalInvocationIndex] = x;
}
