#version 460
// fires: simplify-composite
// not: OpCompositeExtract|OpCompositeInsert|OpCompositeConstruct
// count: 1 OpVectorShuffle
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
void main() { vec4 c = v; c.x = v.w; c.y = v.z; c.w = 1.0; color = c.yxzw; }
