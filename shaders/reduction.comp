#version 450
// Auto-exposure: sums the luminance of lit pixels, first in each subgroup and then in the workgroup.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require

layout(local_size_x = 64) in;
layout(set = 0, binding = 0) readonly buffer Pixels { vec4 pixels[]; };
layout(set = 0, binding = 1) writeonly buffer Averages { float averages[]; };
layout(push_constant) uniform Settings { float threshold; } settings;

shared vec2 partial[64];

// Small helpers like these each vote for themselves.
uint countOf(bool condition) {
    return subgroupBallotBitCount(subgroupBallot(condition));
}

bool anyOf(bool condition) {
    return countOf(condition) != 0u;
}

void main() {
    float luminance = dot(pixels[gl_GlobalInvocationID.x].rgb, vec3(0.2126, 0.7152, 0.0722));
    bool isLit = luminance > subgroupBroadcastFirst(settings.threshold) * 0.5;
    vec2 sum = vec2(0.0);
    if (anyOf(isLit)) {
        sum = vec2(subgroupAdd(isLit ? luminance : 0.0), countOf(isLit));
    }
    if (subgroupElect()) {
        partial[gl_SubgroupID] = sum;
    }
    barrier();
    if (gl_LocalInvocationIndex == 0u) {
        vec2 total = vec2(0.0);
        for (uint subgroup = 0u; subgroup < gl_NumSubgroups; subgroup++) {
            total += partial[subgroup];
        }
        averages[gl_WorkGroupID.x] = total.x / max(total.y, 1.0);
    }
}
