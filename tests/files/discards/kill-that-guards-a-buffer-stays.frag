#version 460
// The buffer may be too short, though the offset is constant.
// env: vulkan1.1
// flags: --discard-to-demote
// declines: discard-to-demote
// count: 1 OpKill
// not: OpDemote
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 0) readonly buffer Data { uint length; vec4 tint; };
void main() {
    if (float(length) < v.x) discard;
    color = v * tint;
}
