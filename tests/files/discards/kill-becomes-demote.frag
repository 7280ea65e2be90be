#version 460
// env: vulkan1.1
// flags: --discard-to-demote
// fires: discard-to-demote
// not: OpKill
// check: OpCapability DemoteToHelperInvocation
// check: OpExtension "SPV_EXT_demote_to_helper_invocation"
// check: OpDemote
// check: OpImageSample
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
void main() { vec4 c = texture(tex, v.xy); if (v.z > 0.5) discard; color = c * c; }
