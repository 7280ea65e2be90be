#version 460
// The cheap test goes first, though the other one needs all the shading.
// fires: hoist-discards
// check: OpDemote
// check: OpImageSampleExplicitLod
// check: OpDemote
// count: 2 OpDemote
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
vec4 shade() {
    vec4 sum = vec4(0);
    for (int i = 1; i < 17; i++) sum += textureLod(tex, v.zw * float(i), 0.0);
    return sum;
}
void main() {
    color = shade();
    if (color.a < 6.0) demote;
    if (v.x < 0.5) demote;
}
