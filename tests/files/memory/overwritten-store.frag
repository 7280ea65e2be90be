#version 460
// fires: dead-stores
// count: 1 OpStore
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
void main() { color = vec4(0.0); color = v; }
