#version 460
// flags: --trim-interface=resources,constants
// count: 1 Binding
// count: 2 OpMemberDecorate %Look . Offset
// count: 1 OpVariable .* Input
// not: SpecId
layout(binding = 0) uniform Look { vec4 unused; vec4 tint; };
layout(binding = 1) uniform sampler2D idle;
layout(constant_id = 0) const int COUNT = 1;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() { color = tint; }
