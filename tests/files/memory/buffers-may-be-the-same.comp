#version 460
// declines: forward-memory
// count: 2 OpLoad %float
layout(binding = 0) buffer First { float a[4]; };
layout(binding = 1) buffer Second { float b[4]; };
void main() { b[1] = a[0] + 1.0; b[2] = a[0]; }
