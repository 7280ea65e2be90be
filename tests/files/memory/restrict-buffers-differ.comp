#version 460
// fires: forward-memory
// count: 1 OpLoad %float
layout(binding = 0) restrict buffer First { float a[4]; };
layout(binding = 1) restrict buffer Second { float b[4]; };
void main() { b[1] = a[0] + 1.0; b[2] = a[0]; }
