#version 460
// The second operand reads a buffer, so it stays a branch.
// env: vulkan1.1
// fires: hoist-discards
// check: OpPhi %bool
// check: OpKill
// check: OpImageSampleExplicitLod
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
    if (v.x < m.tint.x * 0.3 || v.y < m.tint.y * 0.3) discard;
}
