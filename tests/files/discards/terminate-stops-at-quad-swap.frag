#version 460
// declines: hoist-discards
// check: OpGroupNonUniformQuadSwap
// check: OpTerminateInvocation
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_terminate_invocation : require
#extension GL_KHR_shader_subgroup_quad : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
void main() {
    vec4 other = subgroupQuadSwapHorizontal(v);
    if (gl_FragCoord.x > 12.0) terminateInvocation;
    color = other;
}
