#version 450
// A vector made while freezing must be declared after its components, which the input declares later.
// flags: --freeze-spec-const
// not: OpSpecConstant
layout(constant_id = 0) const int A = 2;
layout(constant_id = 1) const int B = 3;
const ivec2 SIZE = ivec2(A, B) * ivec2(4, 4);
layout(binding = 1) buffer O { ivec2 o[]; };
void main() { ivec2 s = SIZE; int k = 1; o[8] = s * k + ivec2(k - 1); o[12] = ivec2(s.x, s.y); }
