#version 460
// declines: hoist-discards
// check: OpImageSampleImplicitLod
// check: OpTerminateInvocation
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_terminate_invocation : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
void main() {
    vec4 texel = texture(tex, v.xy), slope = dFdx(v);
    if (gl_FragCoord.x > 12.0) terminateInvocation;
    color = texel + slope;
}
