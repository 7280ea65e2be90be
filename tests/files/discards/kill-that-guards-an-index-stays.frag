#version 460
// A demote goes ahead, and the kill still stops the lane before the access.
// env: vulkan1.1
// flags: --discard-to-demote
// check: OpDemote
// check: OpImageSample
// check: OpKill
// check: OpAccessChain .*StorageBuffer
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
layout(binding = 0) readonly buffer Data { float weight[8]; };
void main() {
    vec4 c = texture(tex, v.xy);
    int i = int(gl_FragCoord.x);
    if (i >= 8) discard;
    color = c * weight[i];
}
