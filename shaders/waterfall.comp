#version 450
// Bindless materials: a waterfall loop makes each lane's descriptor index uniform in turn.
#extension GL_KHR_shader_subgroup_ballot : require

layout(local_size_x = 64) in;
layout(set = 0, binding = 0) readonly buffer Instances { uint materialOf[]; };
layout(set = 0, binding = 1) writeonly buffer Shaded { vec4 shaded[]; };
layout(set = 1, binding = 0) uniform sampler2D materials[8];
layout(push_constant) uniform Frame {
    uint fallback;
    float level;
} frame;

vec4 sampleMaterial(uint material, vec2 uv) {
    for (;;) {
        uint current = subgroupBroadcastFirst(material);
        if (current == material) {
            return textureLod(materials[current], uv, frame.level);
        }
    }
}

void main() {
    uint instance = gl_GlobalInvocationID.x;
    vec2 uv = vec2(instance % 16u, instance / 16u) / 16.0;
    // The second index is uniform already, so its broadcast and its loop go away.
    shaded[instance] = sampleMaterial(materialOf[instance] % 8u, uv) + 0.25 * sampleMaterial(frame.fallback % 8u, uv);
}
