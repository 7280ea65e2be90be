#version 460
// analyze: --lints-only
// run: no
// count: 1 > .*--assume single-draw
// check: > .*because of `Lights`: a subgroup may mix draws
// count: 2 > .*missing-non-uniform
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform Lights { uint mapOf[64]; };
layout(binding = 1) uniform sampler2D maps[];
layout(location = 0) out vec4 color;
void main() {
    uint own = uint(gl_FragCoord.x) & 63u;
    color = textureLod(maps[mapOf[subgroupBroadcastFirst(own)]], vec2(0.5), 0.0);
    color += textureLod(maps[mapOf[own]], vec2(0.5), 0.0);
}
