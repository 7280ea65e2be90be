#version 460
// declines: fold
// run: no
// count: 3 OpUDiv|OpShiftLeftLogical|OpConvertFToU
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    uint zero = 0, wide = 32; float negative = -5.0;
    if (u[9] == 77) { u[0] = 1 / zero; u[1] = 1u << wide; u[2] = uint(negative); }
}
