#version 460
// The first discard keeps the second one's index in bounds.
// env: vulkan1.1
// fires: hoist-discards
// check: OpKill
// check: OpAccessChain .*StorageBuffer
// check: OpKill
// check: OpImageSampleExplicitLod
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
layout(binding = 0) readonly buffer Data { float mask[8]; };
void main() {
    color = textureLod(tex, v.zw, 0.0);
    int i = int(gl_FragCoord.x);
    if (i >= 8) discard;
    if (mask[i] < 0.3) discard;
}
