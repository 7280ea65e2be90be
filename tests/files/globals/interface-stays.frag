#version 460
// count: 1 OpDecorate %tex Binding 1
// count: 1 OpDecorate %spare Location 1
// count: 1 OpMemberName %Light 0 "range"
// count: 1 OpDecorate %QUALITY SpecId 5
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
layout(location = 1) in float spare;
layout(binding = 0) uniform Light { float range; vec4 tint; };
layout(constant_id = 5) const int QUALITY = 2;
void main() { color = v * tint; }
