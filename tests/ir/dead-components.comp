#version 460
// Nothing reads the second component.
// with: promote dead-code
layout(binding = 0) buffer Data { vec4 v; float x, y; };
void main() {
    vec2 p = vec2(x, sin(y)) * 2;
    x = p.x;
}
//| fn %main.0() -> Void {
//|   %1: *StorageBuffer f32 = AccessChain %2, 1
//|   %3: f32 = Load %1
//|   %4: f32x2 = CompositeConstruct %3, undef
//|   %5: f32x2 = VectorTimesScalar %4, 2.0
//|   %6: f32 = CompositeExtract %5 [0]
//|   %7: *StorageBuffer f32 = AccessChain %2, 1
//|   Store %7, %6
//|   Return
//| }
