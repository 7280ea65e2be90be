#version 460
// Only the samples under a varying, under a vote and after a kill are at fault.
// env: vulkan1.1
// compile: -g
// analyze: --lints-only
// run: no
// count: 3 > .*warning:
// check: > .*lint-derivatives.frag:21: warning: the implicit-LOD sample at line 21 is in divergent control flow
// check: > .*because of the branch at .*:21
// check: > .*because of `v` at .*:21: the input differs between invocations
// check: > .*frag:22: warning
// check: > .*frag:24: warning
#extension GL_KHR_shader_subgroup_vote : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
layout(push_constant) uniform Push { uint n; uint m; } push;
layout(location = 1) flat in uint id;
void main() {
    if (push.n > 1 && id > 2) color = texture(tex, v.xy);
    if (v.x > 0.5) color = texture(tex, v.yz);
    if (subgroupAny(v.y > 0.5)) color += texture(tex, v.zw);
    if (v.w > 0.5) discard;
    color += dFdx(v);
}
