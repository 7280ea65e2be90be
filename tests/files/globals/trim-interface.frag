#version 460
// flags: --trim-interface
// not: %tex|%spare|range|SpecId
// count: 1 OpMemberDecorate %Light 0 Offset 16
// count: 1 OpDecorate %perSample Sample
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
layout(location = 1) in float spare;
layout(location = 2) sample in float perSample;
layout(binding = 0) uniform Light { float range; vec4 tint; };
layout(constant_id = 5) const int QUALITY = 2;
void main() { color = v * tint; }
