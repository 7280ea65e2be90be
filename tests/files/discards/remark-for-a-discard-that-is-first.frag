#version 460
// declines: hoist-discards
// check: > .*not hoisted: it needs all that comes before it in its function
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
void main() {
    if (v.x < 0.5) demote;
    color = v;
}
