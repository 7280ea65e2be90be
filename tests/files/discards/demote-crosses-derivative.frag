#version 460
// fires: hoist-discards
// check: OpDemote
// check: OpImageSampleImplicitLod
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
void main() {
    color = texture(tex, v.xy) + dFdx(v);
    if (gl_FragCoord.x > 12.0) demote;
}
