#version 460
// Two swizzles become one.
// with: promote dead-code
layout(binding = 0) buffer Data { vec4 v; float x, y; };
void main() {
    vec4 w = v.wzyx;
    v = w.yyxx;
}
//| fn %main.0() -> Void {
//|   %1: *StorageBuffer f32x4 = AccessChain %2, 0
//|   %3: f32x4 = Load %1
//|   %4: f32x4 = VectorShuffle %3, %3 [3, 2, 1, 0]
//|   %5: f32x4 = VectorShuffle %3, %3 [2, 2, 3, 3]
//|   %6: *StorageBuffer f32x4 = AccessChain %2, 0
//|   Store %6, %5
//|   Return
//| }
