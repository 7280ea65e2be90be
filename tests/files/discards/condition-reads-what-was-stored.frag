#version 460
// declines: hoist-discards
// check: OpStore %\w+ %float_0$
// check: OpDemote
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
void main() {
    float alpha[4] = float[](v.x, v.y, v.z, v.w);
    alpha[int(gl_FragCoord.y) & 3] = 0.0;
    if (alpha[int(gl_FragCoord.x) & 3] < 0.5) demote;
    color = v;
}
