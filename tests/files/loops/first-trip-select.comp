#version 460
// The early break must still see the old value.
// fires: select-to-phi
// not: OpSelect |OpPhi %bool
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    uint first = u[gl_LocalInvocationIndex], next = 0;
    for (bool again = false; ; again = true) {
        if (next > 20) break;
        uint i = again ? next : first;
        next = i * 2 + 1;
    }
    u[gl_LocalInvocationIndex] = next;
}
