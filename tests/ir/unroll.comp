#version 460
// Each trip keeps a block for its `continue`.
// with: promote dead-code
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { int a, b, c; };
void main() {
    [[unroll]] for (int i = 0; i < 2; i++) a = i;
}
//| fn %main.0() -> Void {
//|   block {
//|     block {
//|       %1: bool = SLessThan 0, 2
//|       %2: *StorageBuffer i32 = AccessChain %3, 0
//|       Store %2, 0
//|       jump ^4
//|     } ^4
//|     %5: i32 = IAdd 0, 1
//|     block {
//|       %6: bool = SLessThan %5, 2
//|       %7: *StorageBuffer i32 = AccessChain %3, 0
//|       Store %7, %5
//|       jump ^8
//|     } ^8
//|     %9: i32 = IAdd %5, 1
//|     block {
//|       %10: bool = SLessThan %9, 2
//|       if %10 {
//|         jump ^11
//|       } else {
//|         jump ^12
//|       } ^11
//|       %13: *StorageBuffer i32 = AccessChain %3, 0
//|       Store %13, %9
//|       jump ^14
//|     } ^14
//|     %15: i32 = IAdd %9, 1
//|     Unreachable
//|   } ^12
//|   Return
//| }
