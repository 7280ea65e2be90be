#version 460
// check: OpImageSampleExplicitLod
// check: OpDemote
// count: 1 OpDemote
// not: OpFMul %float
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
layout(binding = 2) uniform Material { vec4 tint; vec4 planes[4]; float cutoff; uint mode; } m;
vec4 shade() {
    vec4 sum = vec4(0);
    for (int i = 1; i < 17; i++) sum += textureLod(tex, v.zw * float(i), 0.0);
    return sum;
}
void main() {
    vec4 c = texture(tex, v.xy);
    if (v.y > 0.25) c.gba *= shade().rgb * 0.1;
    c *= m.tint;
    if (c.a < 0.25) demote;
    color = c;
}
