#version 460
// The negation becomes the opposite comparison.
// with: promote dead-code
layout(binding = 0) buffer Data { int a, b, c; };
void main() {
    a = int(!(b < c));
}
//| fn %main.0() -> Void {
//|   %1: *StorageBuffer i32 = AccessChain %2, 1
//|   %3: i32 = Load %1
//|   %4: *StorageBuffer i32 = AccessChain %2, 2
//|   %5: i32 = Load %4
//|   %6: bool = SLessThan %3, %5
//|   %7: bool = SGreaterThanEqual %3, %5
//|   %8: i32 = Select %7, 1, 0
//|   %9: *StorageBuffer i32 = AccessChain %2, 0
//|   Store %9, %8
//|   Return
//| }
