#version 460
// Both components are written at once.
// with: promote dead-code value-numbering
layout(location = 0) in vec2 v;
layout(location = 0) out vec2 color;
void main() {
    vec2 p = v;
    color.x = p.y;
    color.y = 1;
}
//| fn %main.0() -> Void {
//|   %1: f32x2 = Load %v.2
//|   %3: f32 = CompositeExtract %1 [1]
//|   %4: *Output f32 = AccessChain %color.5, 0u
//|   Nop
//|   %6: *Output f32 = AccessChain %color.5, 1u
//|   %7: f32x2 = CompositeConstruct %3, 1.0
//|   Store %color.5, %7
//|   Return
//| }
