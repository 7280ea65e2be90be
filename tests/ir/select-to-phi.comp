#version 460
// The select tells the first trip from the later ones.
// with: promote dead-code
layout(binding = 0) buffer Data { int a, b, c; };
void main() {
    int i = 0, first = b;
    for (bool again = false; ; again = true) {
        i = mix(first, i, again) + 1;
        if (i > c) break;
    }
    a = i;
}
//| fn %main.0() -> Void {
//|   %1: *StorageBuffer i32 = AccessChain %2, 1
//|   %3: i32 = Load %1
//|   loop ^4(%5: i32) from (%3) {
//|     %6: i32 = IAdd %5, 1
//|     %7: *StorageBuffer i32 = AccessChain %2, 2
//|     %8: i32 = Load %7
//|     %9: bool = SGreaterThan %6, %8
//|     if %9 {
//|       jump ^10
//|     } else {
//|       jump ^11
//|     } ^11
//|     jump ^12
//|   } continuing ^12 {
//|     jump ^4(%6)
//|   } ^10
//|   %13: *StorageBuffer i32 = AccessChain %2, 0
//|   Store %13, %6
//|   Return
//| }
