#version 460
// The product is folded, and the division by zero is left for the device.
// with: promote dead-code
layout(binding = 0) buffer Data { int a, b, c; };
void main() {
    int six = 6, zero = 0;
    a = six * 7;
    b = six / zero;
}
//| fn %main.0() -> Void {
//|   %1: *StorageBuffer i32 = AccessChain %2, 0
//|   Store %1, 42
//|   %3: i32 = SDiv 6, 0
//|   %4: *StorageBuffer i32 = AccessChain %2, 1
//|   Store %4, %3
//|   Return
//| }
