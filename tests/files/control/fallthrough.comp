#version 460
// count: 1 OpSwitch
// count: 3 OpPhi
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    uint x = u[gl_LocalInvocationIndex];
    switch (gl_LocalInvocationIndex % 5) { case 0: x += 3; default: x *= 5; case 3: x ^= 9; break; case 4: break; }
    u[gl_LocalInvocationIndex] = x;
}
