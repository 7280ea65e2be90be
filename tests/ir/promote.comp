#version 460
// Only the variable that the arms disagree on gets a parameter.
layout(binding = 0) buffer Data { int a, b, c; };
void main() {
    int x = a, y = b;
    if (x > 0) x = y;
    c = x + y;
}
//| fn %main.0() -> Void {
//|   %1: *StorageBuffer i32 = AccessChain %2, 0
//|   %3: i32 = Load %1
//|   %4: *StorageBuffer i32 = AccessChain %2, 1
//|   %5: i32 = Load %4
//|   %6: bool = SGreaterThan %3, 0
//|   if %6 {
//|     jump ^7(%5)
//|   } else {
//|     jump ^7(%3)
//|   } ^7(%8: i32)
//|   %9: i32 = IAdd %8, %5
//|   %10: *StorageBuffer i32 = AccessChain %2, 2
//|   Store %10, %9
//|   Return
//| }
