#version 460
// env: vulkan1.1
// check: OpImageSampleImplicitLod
// check: OpKill
// check: > .*needs its neighbours
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
vec4 shade() {
    vec4 sum = vec4(0);
    for (int i = 1; i < 17; i++) sum += texture(tex, v.zw * float(i));
    return sum;
}
void main() {
    vec4 lit = shade();
    if (v.x >= 0.5) { color = lit; return; }
    discard;
}
