#version 460
// declines: simplify-float
// not: FClamp
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
void main() { color = min(max(v, vec4(0)), vec4(1)); }
