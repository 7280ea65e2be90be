#version 460
// env: vulkan1.1
// flags: --discard-to-demote
// fires: discard-to-demote hoist-discards
// check: OpDemote
// check: OpImageSampleImplicitLod
// check: OpKill
// check: > .*kept behind a demote
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
layout(binding = 2) uniform Material { vec4 tint; vec4 planes[4]; float cutoff; uint mode; } m;
vec4 shade() {
    vec4 sum = vec4(0);
    for (int i = 1; i < 17; i++) sum += texture(tex, v.zw * float(i));
    return sum;
}
void main() {
    vec4 lit = shade();
    if (m.mode != 2u) { if (v.x < m.cutoff) discard; }
    color = lit * m.planes[m.mode & 3u];
}
