#version 460
// check: > .*may change what its condition reads
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
void main() {
    color = v;
    color[int(gl_FragCoord.x) & 3] = textureLod(tex, v.xy, 0.0).r;
    if (color[int(gl_FragCoord.y) & 3] < 0.5) demote;
}
