#version 460
// declines: simplify-composite
// count: 1 OpVectorInsertDynamic
// count: 1 OpCompositeExtract %float %\w+ 1$
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
void main() { vec4 c = v; c[int(gl_FragCoord.x) & 3] = 0.5; color = v * c.y; }
