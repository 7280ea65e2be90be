#version 460
// Only one arm needs the load.
// with: promote dead-code
layout(binding = 0) buffer Data { int a, b, c; };
void main() {
    int x = b;
    if (a > 0) c = x;
}
//| fn %main.0() -> Void {
//|   %1: *StorageBuffer i32 = AccessChain %2, 0
//|   %3: i32 = Load %1
//|   %4: bool = SGreaterThan %3, 0
//|   if %4 {
//|     %5: *StorageBuffer i32 = AccessChain %2, 1
//|     %6: i32 = Load %5
//|     %7: *StorageBuffer i32 = AccessChain %2, 2
//|     Store %7, %6
//|     jump ^8
//|   } else {
//|     jump ^8
//|   } ^8
//|   Return
//| }
