#version 460
// A counted loop and a branch on a built-in are defined for every lane.
// env: vulkan1.1
// flags: --discard-to-demote
// fires: discard-to-demote
// not: OpKill
// check: OpDemote
// check: OpImageSample
// check: OpLoopMerge
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
void main() {
    vec4 c = texture(tex, v.xy);
    if (v.z > 0.5) discard;
    for (int i = 0; i < 40; i++) c = c * c + v * 0.25;
    if (gl_FrontFacing) color = c; else color.xy = sin(c.zw);
}
