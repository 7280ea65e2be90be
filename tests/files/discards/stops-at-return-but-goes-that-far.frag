#version 460
// fires: hoist-discards
// check: OpReturn
// check: OpDemote
// check: OpImageSample
// check: > .*discard.* hoisted above \d+ instructions, and no further: the return
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
void main() {
    color = v;
    if (v.y > 0.9) return;
    color = textureLod(tex, v.xy, 0.0);
    if (v.x > 0.5) demote;
}
