#version 460
// The kill is all that keeps an oversized shift from being branched on.
// env: vulkan1.1
// flags: --discard-to-demote
// declines: discard-to-demote
// count: 1 OpKill
// not: OpDemote
// check: > .*kept: it may guard the branch
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(push_constant) uniform Push { uint mask; };
void main() {
    uint layer = uint(gl_FragCoord.x);
    if (layer >= 32u) discard;
    color = v;
    if (((mask >> layer) & 1u) != 0u) color = vec4(1);
}
