#version 460
// fires: simplify-logic
// not: OpU(Less|Greater)Than
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    uint i = gl_LocalInvocationIndex, a = data[i];
    bvec3 never = bvec3(0u > a, a > ~0u, ~0u < a), always = bvec3(0u <= a, a <= ~0u, ~0u >= a);
    data[i] = all(always) && !any(never) ? a + 1u : 0u;
}
