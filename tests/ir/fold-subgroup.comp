#version 460
// The least of equal values is that value.
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(binding = 0) buffer Data { int a, b, c; };
layout(push_constant) uniform Push { int n; };
void main() {
    a = subgroupMin(n);
}
//| fn %main.0() -> Void {
//|   %1: *PushConstant i32 = AccessChain %2, 0
//|   %3: i32 = Load %1
//|   %4: *StorageBuffer i32 = AccessChain %5, 0
//|   Store %4, %3
//|   Return
//| }
