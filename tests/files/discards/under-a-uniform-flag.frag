#version 460
// fires: hoist-discards
// check: OpDemote
// check: OpImageSample
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
layout(binding = 0) uniform Material { uint isMasked; float cutoff; };
void main() {
    color = texture(tex, v.xy);
    if (isMasked != 0) { if (v.w < cutoff) demote; }
}
