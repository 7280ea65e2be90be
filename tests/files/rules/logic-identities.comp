#version 460
// fires: simplify-logic
// not: OpLogical(Equal|And|Or)
// count: 1 OpFOrdLessThan
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() {
    bool yes = true, small = f[gl_LocalInvocationIndex] < 0.5;
    bool large = !small == yes;
    u[gl_LocalInvocationIndex] = large ? 4 : 9;
    f[gl_LocalInvocationIndex] = float(mix(false, large, gl_LocalInvocationIndex > 3));
}
