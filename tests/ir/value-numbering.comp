#version 460
// The operands of a product may come in either order.
// with: promote dead-code
layout(binding = 0) buffer Data { int a, b, c; };
void main() {
    int x = a, y = b;
    c = x * y + y * x;
}
//| fn %main.0() -> Void {
//|   %1: *StorageBuffer i32 = AccessChain %2, 0
//|   %3: i32 = Load %1
//|   %4: *StorageBuffer i32 = AccessChain %2, 1
//|   %5: i32 = Load %4
//|   %6: i32 = IMul %3, %5
//|   %7: i32 = IAdd %6, %6
//|   %8: *StorageBuffer i32 = AccessChain %2, 2
//|   Store %8, %7
//|   Return
//| }
