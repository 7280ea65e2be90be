#version 460
// The loop has no effect.
// with: promote
layout(binding = 0) buffer Data { int a, b, c; };
void main() {
    int x = 0;
    for (int i = 0; i < b; i++) x += i;
    a = 1;
}
//| fn %main.0() -> Void {
//|   %1: *StorageBuffer i32 = AccessChain %2, 0
//|   Store %1, 1
//|   Return
//| }
