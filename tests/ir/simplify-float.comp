#version 460
// Adding zero stays, since it changes a negative zero.
// with: promote dead-code
layout(binding = 0) buffer Data { vec4 v; float x, y; };
void main() {
    x = y * 1.0 + 0.0;
}
//| fn %main.0() -> Void {
//|   %1: *StorageBuffer f32 = AccessChain %2, 2
//|   %3: f32 = Load %1
//|   %4: f32 = FAdd %3, 0.0
//|   %5: *StorageBuffer f32 = AccessChain %2, 1
//|   Store %5, %4
//|   Return
//| }
