#version 460
// env: vulkan1.1
// flags: --discard-to-demote
// declines: discard-to-demote
// not: OpDemote|OpCapability Demote
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
void main() {
    color = v;
    for (float x = gl_FragCoord.x; x != 12.5; x += 1.0) if (x > 20.0) discard;
}
