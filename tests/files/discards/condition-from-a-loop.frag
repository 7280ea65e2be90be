#version 460
// env: vulkan1.1
// fires: hoist-discards
// check: loop .*OpDot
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
    float nearest = 1.0;
    for (uint i = 0u; i <= (m.mode & 3u); i++) nearest = min(nearest, dot(m.planes[i], v));
    if (nearest < 0.5) discard;
}
