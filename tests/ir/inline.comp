#version 460
// The early return becomes an exit from a block.
layout(binding = 0) buffer Data { int a, b, c; };
int first() {
    if (b > 0) return b;
    return c;
}
void main() {
    a = first();
}
//| fn %main.0() -> Void {
//|   block {
//|     %1: *StorageBuffer i32 = AccessChain %2, 1
//|     %3: i32 = Load %1
//|     %4: bool = SGreaterThan %3, 0
//|     if %4 {
//|       %5: *StorageBuffer i32 = AccessChain %2, 1
//|       %6: i32 = Load %5
//|       jump ^7(%6)
//|     } else {
//|       jump ^8
//|     } ^8
//|     %9: *StorageBuffer i32 = AccessChain %2, 2
//|     %10: i32 = Load %9
//|     jump ^7(%10)
//|   } ^7(%11: i32)
//|   %12: *StorageBuffer i32 = AccessChain %2, 0
//|   Store %12, %11
//|   Return
//| }
