#version 460
// fires: merge-loads
// count: 1 OpLoad
// check: OpLoad %Light
struct Light { float range, power, bias; };
layout(binding = 0) uniform Scene { Light light; };
layout(location = 0) out float color;

void main() {
    color = light.range * light.power - light.bias;
}
