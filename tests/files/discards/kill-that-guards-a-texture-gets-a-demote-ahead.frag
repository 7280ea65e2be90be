#version 460
// The demote skips the first sample, and the kill still stops the lane before the second.
// env: vulkan1.1
// flags: --discard-to-demote
// fires: discard-to-demote
// check: OpDemote
// check: OpImageSample
// check: OpKill
// check: OpImageSample
// check: > .*kept behind a demote
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
layout(binding = 2) uniform sampler2D other;
void main() {
    vec4 c = texture(tex, v.xy);
    if (v.z > 0.5) discard;
    color = c * textureLod(other, v.zw, 0.0);
}
