#version 460
// env: vulkan1.1
// declines: hoist-discards
// check: OpAccessChain .*StorageBuffer
// check: OpKill
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 0) buffer Data { float seen[1024]; };
void main() {
    color = v;
    seen[int(gl_FragCoord.y) * 32 + int(gl_FragCoord.x)] = v.x;
    if (gl_FragCoord.x > 12.0) discard;
}
