#version 460
// The two constants become one.
// with: promote dead-code
layout(binding = 0) buffer Data { int a, b, c; };
void main() {
    a = (b + 3) + 4;
}
//| fn %main.0() -> Void {
//|   %1: *StorageBuffer i32 = AccessChain %2, 1
//|   %3: i32 = Load %1
//|   %4: i32 = IAdd %3, 3
//|   %5: i32 = IAdd %3, 7
//|   %6: *StorageBuffer i32 = AccessChain %2, 0
//|   Store %6, %5
//|   Return
//| }
