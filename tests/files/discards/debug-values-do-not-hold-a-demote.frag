#version 460
// The branch tells a debugger of a shaded value, which the demote does not need.
// compile: -gV
// fires: hoist-discards
// check: OpDemote
// check: OpImageGather
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
void main() {
    vec4 lit = textureGather(tex, v.xy);
    if (v.z < 0.5) { vec4 shown = lit; demote; }
    color = lit;
}
