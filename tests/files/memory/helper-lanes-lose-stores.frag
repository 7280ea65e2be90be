#version 460
// declines: forward-memory
// count: 1 OpLoad %float
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 0) buffer Data { float cell; };
void main() { cell = 2.0; color = vec4(cell); }
