#version 460
// fires: split-aggregates
// count: 1 OpVariable .* Function
// check: OpVariable %_ptr_Function__arr_uint
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
struct Item { uint weight; uint parts[2]; };
void main() {
    Item item;
    item.weight = u[gl_LocalInvocationIndex];
    item.parts[0] = 3;
    item.parts[1] = 5;
    u[gl_LocalInvocationIndex] = item.weight * item.parts[gl_LocalInvocationIndex & 1];
}
