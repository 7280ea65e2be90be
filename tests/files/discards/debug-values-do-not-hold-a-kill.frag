#version 460
// A demote goes ahead of a kill that stays, though the kill's branch names a value from a loop.
// env: vulkan1.1
// compile: -gV
// flags: --discard-to-demote
// fires: discard-to-demote
// check: OpDemote
// check: OpImageSampleImplicitLod
// check: OpKill
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
void main() {
    vec4 lit = vec4(0);
    for (int i = 0; i < 9; i++) lit += texture(tex, v.xy * float(i));
    if (v.z < 0.5) { vec4 shown = lit; discard; }
    color = lit * textureLod(tex, v.zw, 0.0);
}
