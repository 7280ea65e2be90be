#version 460
// The arm that is taken takes the place of the branch.
// with: promote dead-code
layout(binding = 0) buffer Data { int a, b, c; };
void main() {
    bool never = false;
    if (never) a = 1; else b = 2;
}
//| fn %main.0() -> Void {
//|   %1: *StorageBuffer i32 = AccessChain %2, 1
//|   Store %1, 2
//|   Return
//| }
