#version 460
// Nothing can see what a killed lane wrote to its output.
// env: vulkan1.1
// fires: hoist-discards
// check: OpKill
// check: OpImageSampleExplicitLod
// count: 1 OpStore %color
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
vec4 shade() {
    vec4 sum = vec4(0);
    for (int i = 1; i < 17; i++) sum += textureLod(tex, v.zw * float(i), 0.0);
    return sum;
}
void main() {
    color = shade();
    if (v.x < 0.5) { color = vec4(0); discard; }
}
