#version 460
// fires: inline
// not: OpFunctionCall
// count: 2 OpIMul
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };
struct Surface { uint m0, m1, m2, m3, m4, m5, m6, m7, m8, m9, m10, m11; };

void fill(uint a, out Surface s) {
    s.m0 = (a ^ 1u) * 3u;
    s.m1 = (a ^ 2u) * 5u;
    s.m2 = (a ^ 3u) * 7u;
    s.m3 = (a ^ 4u) * 9u;
    s.m4 = (a ^ 5u) * 11u;
    s.m5 = (a ^ 6u) * 13u;
    s.m6 = (a ^ 7u) * 15u;
    s.m7 = (a ^ 8u) * 17u;
    s.m8 = (a ^ 9u) * 19u;
    s.m9 = (a ^ 10u) * 21u;
    s.m10 = (a ^ 11u) * 23u;
    s.m11 = (a ^ 12u) * 25u;
}

void main() {
    uint i = gl_LocalInvocationIndex, a = data[i];
    Surface first, second;
    fill(a, first);
    fill(i, second);
    data[i] = first.m2 + second.m7;
}
