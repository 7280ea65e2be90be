#version 460
// env: vulkan1.1
// declines: hoist-discards
// check: OpImageSampleExplicitLod
// check: OpKill
// check: > .*not hoisted: .* computes its condition, and cannot move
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
    float alpha = v.x;
    if (v.y > 0.5) { color.g = 0.0; alpha *= m.tint.a; }
    if (alpha < 0.25) discard;
}
