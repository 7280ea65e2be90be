#version 460
// declines: hoist-discards
// check: OpStore %color
// check: OpDemote
// check: > .*not hoisted: it would copy \d+ operations to skip \d+
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
void main() {
    color = vec4(0.5);
    color.x = textureLod(tex, v.zw, 0.0).r;
    color.z = textureLod(tex, v.wz, 0.0).r;
    if (v.y > 0.25) {
        if (textureLod(tex, v.xy, 0.0).a < 0.5) demote;
        color.y = 1.0;
    }
}
