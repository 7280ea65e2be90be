#version 460
// env: vulkan1.1
// fires: hoist-discards
// check: OpImageSampleImplicitLod
// check: OpKill
// check: OpImageSampleExplicitLod
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
void main() {
    color = textureLod(tex, v.zw, 0.0);
    if (texture(tex, v.xy).a < 0.5) discard;
}
