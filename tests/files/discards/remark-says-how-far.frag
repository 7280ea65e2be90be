#version 460
// env: vulkan1.1
// compile: -g
// fires: hoist-discards
// check: > .*line 12 hoisted above \d+ instructions, and no further: .* line 10 needs its neighbours
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
void main() {
    vec4 c = texture(tex, v.xy);
    color = c * textureLod(tex, v.zw, 0.0);
    if (gl_FragCoord.x > 12.0) discard;
}
