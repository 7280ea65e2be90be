#version 460
// declines: fold-subgroup
// count: 1 = OpGroupNonUniformBroadcastFirst
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(push_constant) uniform Push { uint n; uint m; } push;
void main() { color = v * float(subgroupBroadcastFirst(push.n)); }
