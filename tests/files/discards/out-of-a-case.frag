#version 460
// env: vulkan1.1
// fires: hoist-discards
// count: 1 OpKill
// check: OpSwitch
// check: OpKill
// check: OpImageSampleExplicitLod
// check: OpSwitch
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
    switch (int(gl_FragCoord.y) & 3) {
        case 0: color.r = 0.0; break;
        case 1: if (v.x < 0.5) discard; color.g = 0.0; break;
        case 2: color.b = 0.0; break;
    }
}
