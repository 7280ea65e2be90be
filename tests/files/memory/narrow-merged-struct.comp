#version 460
// fires: narrow-aggregates
// count: 1 OpPhi %uint
// not: Op(Phi|Load) %Light
struct Light { uint range, power, table[2]; };
layout(binding = 0) buffer Data { uint index, result; };
shared Light near[2], far[2];

void main() {
    near[index & 1u] = Light(index, 2u, uint[](3u, 4u));
    far[index & 1u] = Light(result, 5u, uint[](6u, 7u));
    barrier();
    Light light;
    if (index > 3u) {
        light = near[index & 1u];
        result = 1u;
    } else {
        light = far[index & 1u];
    }
    result += light.range;
}
