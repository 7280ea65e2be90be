#version 460
// declines: hoist-discards
// check: OpAtomicIAdd
// check: OpDemote
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 0) buffer Data { uint count; };
void main() { color = v; atomicAdd(count, 1); if (v.x > 0.5) demote; }
