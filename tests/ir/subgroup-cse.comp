#version 460
// The same lanes run both sums.
// with: promote dead-code
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(binding = 0) buffer Data { int a, b, c; };
void main() {
    int x = b;
    a = subgroupAdd(x) * subgroupAdd(x);
}
//| fn %main.0() -> Void {
//|   %1: *StorageBuffer i32 = AccessChain %2, 1
//|   %3: i32 = Load %1
//|   %4: i32 = GroupNonUniformIAdd 3u, %3 [0]
//|   %5: i32 = IMul %4, %4
//|   %6: *StorageBuffer i32 = AccessChain %2, 0
//|   Store %6, %5
//|   Return
//| }
