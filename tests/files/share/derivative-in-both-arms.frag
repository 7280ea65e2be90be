#version 460
// declines: share-branches
// count: 2 if .*OpDPdx
layout(location = 0) in vec4 value;
layout(binding = 0) uniform Mode { uint mode; };
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 other;

void main() {
    vec4 v = value;
    color = other = v;
    if (mode > 5u) color = dFdx(v);
    else other = dFdx(v);
}
