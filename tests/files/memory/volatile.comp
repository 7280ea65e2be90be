#version 460
// declines: forward-memory dead-stores dead-code
// count: 3 OpLoad %float
// count: 2 OpStore
layout(binding = 0) volatile buffer Data { float x; float y; };
void main() { float unused = x; y = x; y = x; }
