#version 460
// Without Int16 there can be no 16-bit constant.
// declines: fold
// count: 1 OpUConvert
#extension GL_EXT_shader_16bit_storage : require
layout(binding = 0) buffer Data { uint16_t narrow; };
void main() { uint nine = 9; narrow = uint16_t(nine); }
