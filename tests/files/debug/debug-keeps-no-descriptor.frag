#version 460
// Debug information does not keep an unused texture alive.
// run: no
// compile: -gV
// flags: --trim-interface
// count: 1 OpDecorate.*Binding
// count: 1 OpImageSample
layout(binding = 2) uniform sampler2D used;
layout(binding = 5) uniform sampler2D spare;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
vec4 tap(sampler2D s) { return texture(s, uv); }
void main() { vec4 ignored = tap(spare); color = tap(used); }
