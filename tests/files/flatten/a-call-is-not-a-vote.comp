#version 460
// The callee only votes and reads, but the condition may be what keeps its read in bounds.
// flags: --disable inline
// check: ^if \| .*OpFunctionCall
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; };
layout(push_constant) uniform Push { uint n; } push;
uint largest() { return subgroupMax(u[push.n] + gl_LocalInvocationIndex); }
void main() {
    uint x = 0;
    [[flatten]] if (push.n < 64) x = largest() + subgroupMin(gl_LocalInvocationIndex);
    u[gl_LocalInvocationIndex] = x;
}
