#version 460
// fires: merge-loads
// count: 1 OpLoad
// check: OpLoad %v4float
layout(binding = 0) uniform Light { vec4 light; };
layout(location = 0) out float color;

void main() {
    color = light.x * light.y - light.w;
}
