#version 460
// analyze: --lints-only
// compile: -g
// run: no
// count: 1 > .*warning:
// check: > .*frag:18: warning: .* without NonUniform
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(push_constant) uniform Push { uint n; uint m; } push;
layout(location = 1) flat in uint id;
layout(binding = 0) uniform sampler2D pool[];
void main() {
    color = texture(pool[push.n], v.xy) + texture(pool[nonuniformEXT(id)], v.xy);
    color += texture(pool[subgroupBroadcastFirst(id)], v.xy);
    color += texture(pool[id], v.xy);
    for (;;) {
        uint first = subgroupBroadcastFirst(id);
        if (first == id) { color += textureLod(pool[first], v.xy, 0.0); break; }
    }
}
