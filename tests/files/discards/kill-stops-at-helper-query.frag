#version 460
// env: vulkan1.1
// declines: hoist-discards
// check: OpIsHelperInvocationEXT
// check: OpKill
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
void main() {
    bool is_helper = helperInvocationEXT();
    if (gl_FragCoord.x > 12.0) discard;
    color = v + float(is_helper);
}
