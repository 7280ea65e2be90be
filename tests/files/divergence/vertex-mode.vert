#version 460
// run: no
// analyze: --vertex
// uniform: instance pushed
// divergent: attribute_ vertex vote
// count: 1 > .*could be flat
// check: > .*note: the output `tint` is the same
// not: > .*warning:
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(push_constant) uniform Push { uint n; uint m; } push;
layout(location = 0) in vec4 position;
layout(location = 0) out vec4 tint;
layout(location = 1) out vec4 side;
void main() {
    int instance = gl_InstanceIndex, vertex = gl_VertexIndex;
    uint pushed = push.n, vote = subgroupBallot(true).x;
    vec4 attribute_ = position;
    gl_Position = position;
    tint = vec4(instance * pushed);
    side = vec4(0.0);
    if (position.x > 0.5) side = vec4(1.0);
}
