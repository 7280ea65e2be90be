#version 460
// env: vulkan1.1
// flags: --discard-to-demote
// fires: discard-to-demote hoist-discards
// check: loop .*OpDemote|if .*OpDemote
// check: OpImageSampleImplicitLod
// check: loop if .*OpKill
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
layout(binding = 2) uniform Material { vec4 tint; vec4 planes[4]; float cutoff; uint mode; } m;
void main() {
    color = vec4(0);
    for (int i = 1; i < 17; i++) {
        vec2 place = v.zw * float(i);
        color += texture(tex, place) * texture(tex, place.yx) + texture(tex, -place) * texture(tex, -place.yx);
    }
    for (uint i = 0u; i <= (m.mode & 3u); i++) if (dot(m.planes[i], v) < 0.5) discard;
}
