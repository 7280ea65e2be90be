#version 460
// fires: merge-stores
// count: 1 OpStore
layout(location = 0) in vec4 v;
void main() { gl_Position.xy = v.zw; gl_Position.w = 1.0; gl_Position.z = v.x; }
