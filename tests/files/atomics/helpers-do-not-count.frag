#version 460
// flags: --subgroup-atomics --assume single-draw
// fires: subgroup-atomics
// check: OpIsHelperInvocation
// check: if .*OpGroupNonUniformIAdd
// check: if if .*OpAtomicIAdd
layout(binding = 0) buffer Data { uint total; uint values[32]; };
layout(location = 0) out vec4 color;
void main() {
    color = vec4(dFdx(gl_FragCoord.x));
    atomicAdd(total, uint(gl_FragCoord.x));
}
