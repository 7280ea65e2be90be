#version 460
// The derivative in the branch is the one before it.
// with: promote dead-code
layout(location = 0) in vec2 v;
layout(location = 0) out vec2 color;
void main() {
    vec2 p = v;
    color = dFdx(p);
    if (p.x > 0) color = -dFdx(p);
}
//| fn %main.0() -> Void {
//|   %1: f32x2 = Load %v.2
//|   %3: f32x2 = DPdx %1
//|   Store %color.4, %3
//|   %5: f32 = CompositeExtract %1 [0]
//|   %6: bool = FOrdGreaterThan %5, 0.0
//|   if %6 {
//|     %7: f32x2 = FNegate %3
//|     Store %color.4, %7
//|     jump ^8
//|   } else {
//|     jump ^8
//|   } ^8
//|   Return
//| }
