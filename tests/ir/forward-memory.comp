#version 460
// A store to another member leaves the value known.
// with: value-numbering
layout(binding = 0) buffer Data { int a, b, c; };
void main() {
    a = 1;
    b = 2;
    c = a;
}
//| fn %main.0() -> Void {
//|   %1: *StorageBuffer i32 = AccessChain %2, 0
//|   Store %1, 1
//|   %3: *StorageBuffer i32 = AccessChain %2, 1
//|   Store %3, 2
//|   %4: *StorageBuffer i32 = AccessChain %2, 2
//|   Store %4, 1
//|   Return
//| }
