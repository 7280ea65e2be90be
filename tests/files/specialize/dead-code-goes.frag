#version 460
// flags: --specialize FLAGS=0x4 --set-default BIAS=-2
// not: OpBranchConditional|OpImageSample|SpecId 0
// count: 1 OpSpecConstant %int -2
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
layout(constant_id = 0) const uint FLAGS = 1;
layout(constant_id = 1) const int BIAS = 0;
const bool TEXTURED = (FLAGS & 1) != 0;
void main() { color = v + BIAS; if (TEXTURED) color *= texture(tex, v.xy); }
