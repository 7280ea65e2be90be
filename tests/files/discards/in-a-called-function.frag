#version 460
// Under -Os a function with two calls stays.
// flags: -Os
// fires: hoist-discards
// count: 2 OpFunctionCall
// check: OpFunctionParameter
// check: OpDemote
// check: OpImageSampleExplicitLod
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
vec4 layer(vec2 place) {
    vec4 lit = shade() * exp(place.xyxy) + sin(v) * m.tint;
    if (place.x < 0.25) demote;
    return lit;
}
void main() {
    color = layer(v.xy) + layer(v.yx);
}
