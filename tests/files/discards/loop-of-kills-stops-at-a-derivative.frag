#version 460
// env: vulkan1.1
// not: OpDemote
// check: OpImageSampleImplicitLod
// check: OpKill
// check: > .*needs its neighbours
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
    color = shade();
    for (uint i = 0u; i <= (m.mode & 3u); i++) if (dot(m.planes[i], v) < 0.5) discard;
}
