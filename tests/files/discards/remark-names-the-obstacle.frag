#version 460
// env: vulkan1.1
// compile: -g
// check: > .*discard at line 10 not hoisted: the implicit-LOD sample at line 9 needs its neighbours; try --discard-to-demote
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
void main() {
    vec4 c = texture(tex, v.xy);
    if (gl_FragCoord.x > 12.0) discard;
    color = c;
}
