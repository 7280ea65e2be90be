#version 460
// declines: merge-loads
// count: 3 OpLoad %float
layout(binding = 0) uniform Light { vec4 light; };
layout(location = 0) out float color;

void main() {
    float product = light.x * light.y;
    if (product < 0.25) discard;
    color = product - light.w;
}
