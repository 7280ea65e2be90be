#version 460
// A query needs its descriptor too.
// env: vulkan1.1
// flags: --discard-to-demote
// declines: discard-to-demote
// count: 1 OpKill
// not: OpDemote
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
layout(push_constant) uniform Push { uint bound; };
void main() {
    if (bound == 0u) discard;
    color = v * vec2(textureSize(tex, 0)).xyxy;
}
