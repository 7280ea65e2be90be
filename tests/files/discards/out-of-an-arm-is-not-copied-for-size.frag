#version 460
// flags: -Os
// check: OpImageSampleExplicitLod
// check: OpDemote
// check: > .*it would copy \d+ operations to skip \d+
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
        if (v.x < 0.5) demote;
        color *= exp(v);
    }
}
