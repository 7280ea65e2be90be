#version 460
// fires: simplify-composite
// not: OpCompositeExtract %float
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform Camera { mat4 view; };
void main() { color = vec4(mat3(view) * v.xyz, 1.0); }
