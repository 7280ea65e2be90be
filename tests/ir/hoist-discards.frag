#version 460
// The discard takes its condition above the shading.
layout(location = 0) in vec2 v;
layout(location = 0) out vec2 color;
void main() {
    color = sin(v);
    if (v.x < 0) discard;
}
//| fn %main.0() -> Void {
//|   %1: *Input f32 = AccessChain %v.2, 0u
//|   %3: f32 = Load %1
//|   %4: bool = FOrdLessThan %3, 0.0
//|   if %4 {
//|     DemoteToHelperInvocation
//|     jump ^5
//|   } else {
//|     jump ^5
//|   } ^5
//|   %6: f32x2 = Load %v.2
//|   %7: f32x2 = glsl.Sin %6
//|   Store %color.8, %7
//|   Return
//| }
