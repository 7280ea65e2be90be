#version 460
// count: 3 OpDecorate .* NonUniform$
// not: OpCopyObject
#extension GL_EXT_nonuniform_qualifier : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D pool[4];
void main() { color = textureLod(pool[nonuniformEXT(uint(gl_FragCoord.x) & 3)], v.xy, 0.0); }
