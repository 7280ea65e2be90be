#version 460
// fires: hoist-discards
// check: OpLoopMerge
// check: OpDemote
// check: OpImageSample
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
void main() {
    float sum = 0.0;
    for (int i = 0; i < int(v.z * 6.0); i++) sum += v.w;
    color = texture(tex, v.xy);
    if (sum > 1.0) demote;
}
