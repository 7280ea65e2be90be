#version 460
// The cheap arm always runs.
// with: promote dead-code dead-branches
layout(binding = 0) buffer Data { int a, b, c; };
void main() {
    int x = a;
    if (x > 0) x += 1;
    b = x;
}
//| fn %main.0() -> Void {
//|   %1: *StorageBuffer i32 = AccessChain %2, 0
//|   %3: i32 = Load %1
//|   %4: bool = SGreaterThan %3, 0
//|   %5: i32 = IAdd %3, 1
//|   %6: i32 = Select %4, %5, %3
//|   %7: *StorageBuffer i32 = AccessChain %2, 1
//|   Store %7, %6
//|   Return
//| }
