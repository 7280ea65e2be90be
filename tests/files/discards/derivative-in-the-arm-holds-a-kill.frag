#version 460
// The derivative would stay behind, and lose the lanes that a copy of the kill has ended.
// env: vulkan1.1
// declines: hoist-discards
// check: OpImageSampleExplicitLod
// check: OpDPdx
// check: OpKill
// count: 1 OpKill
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
    color = shade();
    if (m.mode != 2u) {
        float slope = dFdx(v.y);
        if (v.x + slope < 0.5) discard;
        color.r = slope;
    }
}
