#version 450
// 1.0004884 lies above the tie between 1 and 1.00097656, so it must become the latter.
// flags: --specialize 0=1.0004884
// run: no
// count: 1 OpConstant %half 0x1.004p
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(constant_id = 0) const float16_t GAIN = 2.0hf;
layout(binding = 1) buffer O { float16_t o[]; };
void main() { o[0] = GAIN; }
