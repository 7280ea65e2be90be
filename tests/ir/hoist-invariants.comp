#version 460
// The sine is the same in each trip.
// with: promote dead-code
layout(binding = 0) buffer Data { vec4 v; float x, y; };
void main() {
    float angle = y;
    while (x < 9) x += sin(angle);
}
//| fn %main.0() -> Void {
//|   %1: *StorageBuffer f32 = AccessChain %2, 2
//|   %3: f32 = Load %1
//|   %4: f32 = glsl.Sin %3
//|   loop ^5 {
//|     %6: *StorageBuffer f32 = AccessChain %2, 1
//|     %7: f32 = Load %6
//|     %8: bool = FOrdLessThan %7, 9.0
//|     if %8 {
//|       jump ^9
//|     } else {
//|       jump ^10
//|     } ^9
//|     %11: *StorageBuffer f32 = AccessChain %2, 1
//|     %12: f32 = Load %11
//|     %13: f32 = FAdd %12, %4
//|     %14: *StorageBuffer f32 = AccessChain %2, 1
//|     Store %14, %13
//|     jump ^15
//|   } continuing ^15 {
//|     jump ^5
//|   } ^10
//|   Return
//| }
