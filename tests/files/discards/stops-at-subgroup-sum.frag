#version 460
// declines: hoist-discards
// check: OpGroupNonUniformFAdd
// check: OpDemote
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
void main() { vec4 sum = subgroupAdd(floor(v * 8.0)); if (gl_FragCoord.x > 12.0) demote; color = sum; }
