#version 460
// Drivers make one instruction of the conversion, and more of a choice between floats.
// check: OpConvertUToF
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
void main() {
    color = v * float(v.x > v.y ? 1u : 0u);
}
