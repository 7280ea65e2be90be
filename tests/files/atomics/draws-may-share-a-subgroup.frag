#version 460
// flags: --subgroup-atomics
// declines: subgroup-atomics
// count: 1 > .*left to each lane: a subgroup may mix draws.*--assume single-draw
layout(binding = 0) buffer Data { uint total; uint values[32]; };
layout(location = 0) out vec4 color;
void main() {
    color = vec4(dFdx(gl_FragCoord.x));
    atomicAdd(total, uint(gl_FragCoord.x));
}
