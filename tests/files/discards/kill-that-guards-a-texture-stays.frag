#version 460
// The descriptor may be unbound whenever all lanes are killed.
// env: vulkan1.1
// flags: --discard-to-demote
// declines: discard-to-demote
// count: 1 OpKill
// not: OpDemote
// check: > .*kept: it may guard
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
layout(push_constant) uniform Push { uint bound; };
void main() {
    if (bound == 0u) discard;
    color = textureLod(tex, v.xy, 0.0);
}
