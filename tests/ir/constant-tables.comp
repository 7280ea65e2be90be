#version 460
// The array gets an initializer in place of its store.
layout(binding = 0) buffer Data { int a, b, c; };
void main() {
    int table[3] = int[](2, 3, 5);
    a = table[b];
}
//| fn %main.0() -> Void {
//|   %table.1: *Function [i32, 3u] = Variable (2, 3, 5)
//|   %2: *StorageBuffer i32 = AccessChain %3, 1
//|   %4: i32 = Load %2
//|   %5: *Function i32 = AccessChain %table.1, %4
//|   %6: i32 = Load %5
//|   %7: *StorageBuffer i32 = AccessChain %3, 0
//|   Store %7, %6
//|   Return
//| }
