#version 460
// declines: narrow-aggregates
// count: 1 OpLoad %Light
struct Light { uint range, power, table[2]; };
layout(binding = 0) buffer Data { uint index, result; };
shared Light lights[2];

void main() {
    lights[0] = Light(index, 2u, uint[](3u, 4u));
    lights[1] = Light(result, 5u, uint[](6u, 7u));
    barrier();
    Light light = lights[index & 1u];
    lights[result & 1u] = light;
    barrier();
    result = light.range + lights[1].power;
}
