#version 460
// declines: sink
// count: 2 ^\| .*(OpImageSampleImplicitLod|OpGroupNonUniformFMax)
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
void main() {
    vec4 c = texture(tex, v.xy);
    float top = subgroupMax(v.z);
    if (v.w > 0.5) color = c * top;
}
