#version 460
// declines: subgroup-cse
// count: 2 = OpIsHelperInvocationEXT
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
void main() {
    float before = float(helperInvocationEXT());
    if (v.x > 0.5) demote;
    color = vec4(before, dFdxFine(float(helperInvocationEXT())), 0.0, 1.0);
}
