#version 460
// fires: dead-components
// not: Sin
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
void main() { vec4 c = v; c.w = sin(v.x); c = c * c; color = c.xyzx; }
