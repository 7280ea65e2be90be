#version 460
// declines: hoist-invariants
// check: loop .*OpFAdd %v4float
// count: 2 loop .*OpF(Add|Mul) %v4float
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
void main() {
    vec4 product = v;
    for (int i = 0; i < int(v.w); i++) product *= v + 1.0;
    color = product;
}
