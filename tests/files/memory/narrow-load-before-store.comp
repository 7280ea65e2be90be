#version 460
// fires: narrow-aggregates
// not: OpLoad %Light
// check: OpControlBarrier
// check: OpAccessChain %_ptr_Workgroup_uint
// check: OpLoad %uint
// check: OpStore %\w+ %uint_9
struct Light { uint range, power, table[2]; };
layout(binding = 0) buffer Data { uint index, result; };
shared Light lights[2];

void main() {
    lights[0] = Light(index, 2u, uint[](3u, 4u));
    lights[1] = Light(result, 5u, uint[](6u, 7u));
    barrier();
    Light light = lights[index & 1u];
    lights[0].range = 9u;
    result = light.range;
}
