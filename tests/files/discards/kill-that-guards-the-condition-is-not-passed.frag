#version 460
// Only the first kill keeps the index in bounds.
// env: vulkan1.1
// check: OpImageSampleExplicitLod
// check: OpKill
// check: OpAccessChain .*StorageBuffer
// check: OpKill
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
    vec4 lit = shade();
    int i = int(gl_FragCoord.x);
    if (float(i) + abs(lit.a) * 0.01 >= 8.0) discard;
    if (mask[i] < 0.3) discard;
    color = lit;
}
