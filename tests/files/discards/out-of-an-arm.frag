#version 460
// A copy of the branch, with only the discard in it, goes above the shading.
// fires: hoist-discards
// count: 1 OpDemote
// check: OpDemote
// check: OpImageSampleExplicitLod
// check: if .* Exp 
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
    if (v.y > 0.25) {
        color *= exp(v);
        if (v.x < 0.5) demote;
    }
}
