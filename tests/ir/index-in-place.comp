#version 460
// The element is read from the buffer, and the copy is left for the sweep.
layout(binding = 0) buffer Data { int a, b; };
layout(binding = 1) uniform Table { int table[3]; };
void main() {
    int copy[3] = table;
    a = copy[b];
}
//| fn %main.0() -> Void {
//|   %copy.1: *Function [i32, 3u] = Variable
//|   %2: *Uniform [i32, 3u] = AccessChain %3, 0
//|   %4: [i32, 3u] = Load %2
//|   %5: [i32, 3u] = CopyLogical %4
//|   Store %copy.1, %5
//|   %6: *StorageBuffer i32 = AccessChain %7, 1
//|   %8: i32 = Load %6
//|   %9: *Function i32 = AccessChain %copy.1, %8
//|   %10: *Uniform i32 = AccessChain %3, 0u, %8
//|   %11: i32 = Load %10
//|   %12: *StorageBuffer i32 = AccessChain %7, 0
//|   Store %12, %11
//|   Return
//| }
