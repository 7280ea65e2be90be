#version 460
// env: vulkan1.1
// fires: hoist-discards
// count: 1 OpKill
// check: OpKill
// check: OpImageSampleExplicitLod
// check: if .* Exp 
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
    if (v.y < 0.5) {
        if (v.x < 0.5) discard;
    } else {
        color *= exp(v);
    }
}
