#version 460
// Each member gets a variable of its own.
layout(binding = 0) buffer Data { int a, b, c; };
struct S { int x, y; };
void main() {
    S s;
    s.x = a;
    s.y = b;
    c = s.y;
}
//| fn %main.0() -> Void {
//|   %1: *Function i32 = Variable
//|   %2: *Function i32 = Variable
//|   %3: *StorageBuffer i32 = AccessChain %4, 0
//|   %5: i32 = Load %3
//|   Store %1, %5
//|   %6: *StorageBuffer i32 = AccessChain %4, 1
//|   %7: i32 = Load %6
//|   Store %2, %7
//|   %8: i32 = Load %2
//|   %9: *StorageBuffer i32 = AccessChain %4, 2
//|   Store %9, %8
//|   Return
//| }
