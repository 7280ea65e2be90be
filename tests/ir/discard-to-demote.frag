#version 460
// Only arithmetic follows the kill.
// flags: --discard-to-demote
// env: vulkan1.1
layout(location = 0) in vec2 v;
layout(location = 0) out vec2 color;
void main() {
    if (v.x < 0) discard;
    color = v * 2;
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
//|   %7: f32x2 = VectorTimesScalar %6, 2.0
//|   Store %color.8, %7
//|   Return
//| }
