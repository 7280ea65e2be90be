#version 460
// flags: --fast-math
// fires: simplify-float
// count: 3 OpFMul
layout(location = 0) in vec2 corner;
layout(location = 0) out float shade;
void main() { gl_Position = vec4((corner.x * 3.0) * 5.0); shade = (corner.y * 3.0) * 5.0; }
