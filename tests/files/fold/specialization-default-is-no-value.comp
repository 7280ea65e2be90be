#version 460
// declines: fold dead-branches
// count: 1 OpBranchConditional
// count: 1 SpecId 3
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
layout(constant_id = 3) const bool ENABLED = false;
void main() { bool enabled = ENABLED; u[gl_LocalInvocationIndex] = 2; if (enabled) f[gl_LocalInvocationIndex] = 1.0; }
