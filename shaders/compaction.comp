#version 450
// Stream compaction: each particle that is still alive takes the next free place in a list.
// flags: --subgroup-atomics

layout(local_size_x = 64) in;

layout(set = 0, binding = 0) readonly buffer Particles {
    vec4 positionAndLife[];
};
layout(set = 0, binding = 1) buffer Survivors {
    uint count;
    uint indices[];
};

void main() {
    uint particle = gl_GlobalInvocationID.x;
    if (particle < positionAndLife.length() && positionAndLife[particle].w > 0.25) {
        uint place = atomicAdd(count, 1u);
        if (place < indices.length()) {
            indices[place] = particle;
        }
    }
}
