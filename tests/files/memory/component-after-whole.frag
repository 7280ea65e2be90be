#version 460
// fires: merge-stores
// count: 1 OpStore
// not: OpAccessChain
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
void main() { color = v * 2.0; color.a = 1.0; }
