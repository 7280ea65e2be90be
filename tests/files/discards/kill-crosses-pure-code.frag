#version 460
// env: vulkan1.1
// fires: hoist-discards
// check: OpKill
// check: OpImageSampleExplicitLod
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
void main() {
    vec4 c = textureLod(tex, v.xy, 1.0);
    for (int i = 0; i < int(v.z * 4.0); i++) c = c * c + v;
    color = c;
    if (gl_FragCoord.x > 12.0) discard;
}
