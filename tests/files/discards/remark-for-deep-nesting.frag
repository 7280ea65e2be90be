#version 460
// declines: hoist-discards
// check: > .*not hoisted: it is nested too deeply
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
#define ONE(n) if (gl_FragCoord.x > n) { color.x += 1.0;
#define FOUR(n) ONE(n) ONE(n + 1.0) ONE(n + 2.0) ONE(n + 3.0)
void main() {
    color = v;
    FOUR(0.0) FOUR(4.0) FOUR(8.0) FOUR(12.0) ONE(16.0)
    if (v.x < 0.5) demote;
    }}}} }}}} }}}} }}}} }
}
