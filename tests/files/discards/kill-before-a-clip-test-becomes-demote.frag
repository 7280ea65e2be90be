#version 460
// The second test is defined for every lane, so both discards move above the sample.
// env: vulkan1.1
// flags: --discard-to-demote
// fires: discard-to-demote
// not: OpKill
// check: OpDemote
// check: OpDemote
// check: OpImageSample
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
void main() {
    vec4 c = texture(tex, v.xy);
    if (v.z > 0.5) discard;
    if (gl_FragCoord.x > 12.0) discard;
    color = c;
}
