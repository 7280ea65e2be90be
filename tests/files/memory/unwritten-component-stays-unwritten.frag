#version 460
// declines: merge-stores
// count: 6 OpStore
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 other;
void main() {
    color.rgb = v.bgr;
    other = v;
    if (v.x > 2.0) { other.g = 3.0; return; }
    other.a = 1.0;
}
