#version 460
// env: vulkan1.1
// check: OpImageSampleExplicitLod
// check: OpKill
// check: OpAccessChain .*StorageBuffer
// check: OpKill
// check: > .*comes first, and may guard its condition
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
layout(binding = 0) readonly buffer Data { float mask[8]; };
vec4 shade() {
    vec4 sum = vec4(0);
    for (int i = 1; i < 17; i++) sum += textureLod(tex, v.zw * float(i), 0.0);
    return sum;
}
void main() {
    color = shade();
    int i = int(gl_FragCoord.x);
    if (i >= 4) {
        color.r = 0.0;
        if (float(i) + abs(color[i & 3]) * 0.01 >= 8.0) discard;
    }
    if (mask[i] < 0.3) discard;
}
