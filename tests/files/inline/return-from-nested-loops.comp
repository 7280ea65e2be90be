#version 460
// A flag carries the return through both loops.
// fires: inline
// not: OpFunctionCall|OpVariable .* Function
// check: OpPhi %bool
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
uint search(uint key) {
    for (uint a = 0; a < key % 5; a++)
        for (uint b = 0; b < 40; b++)
            if (u[32 + (a + b) % 32] % 7 == key % 7) return a * 100 + b;
    f[key] = 2.0;
    return 9999;
}
void main() { u[gl_LocalInvocationIndex] = search(gl_LocalInvocationIndex); }
