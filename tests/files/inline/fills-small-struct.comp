#version 460
// declines: inline
// count: 2 OpFunctionCall
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };
struct Surface { uint m0, m1; };

void fill(uint a, out Surface s) {
    s.m0 = a;
    a = (a ^ (a >> 1u)) * 3u + data[17];
    a = (a ^ (a >> 2u)) * 5u + data[18];
    a = (a ^ (a >> 3u)) * 7u + data[19];
    a = (a ^ (a >> 4u)) * 9u + data[20];
    a = (a ^ (a >> 5u)) * 11u + data[21];
    a = (a ^ (a >> 6u)) * 13u + data[22];
    a = (a ^ (a >> 7u)) * 15u + data[23];
    a = (a ^ (a >> 8u)) * 17u + data[24];
    a = (a ^ (a >> 9u)) * 19u + data[25];
    a = (a ^ (a >> 10u)) * 21u + data[26];
    a = (a ^ (a >> 11u)) * 23u + data[27];
    a = (a ^ (a >> 12u)) * 25u + data[28];
    s.m1 = a;
}

void main() {
    uint i = gl_LocalInvocationIndex, a = data[i];
    Surface first, second;
    fill(a, first);
    fill(i, second);
    data[i] = first.m0 + second.m1;
}
