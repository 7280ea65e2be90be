#version 460
// The index of the descriptor is uniform only inside the loop, so no load may move out of it.
// declines: index-in-place
// count: 1 OpVariable .* Function
// run: no
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 32) in;
struct Rig { vec4 joints[8]; };
layout(binding = 0) uniform Rigs { Rig rig; } rigs[4];
layout(binding = 1) buffer Data { uint choices[32]; vec4 results[32]; };
void main() {
    uint lane = gl_LocalInvocationIndex, own = choices[lane] & 3;
    Rig rig;
    for (;;) {
        uint first = subgroupBroadcastFirst(own);
        if (first == own) { rig = rigs[first].rig; break; }
    }
    vec4 joints[8] = rig.joints;
    results[lane] = joints[lane & 7];
}
