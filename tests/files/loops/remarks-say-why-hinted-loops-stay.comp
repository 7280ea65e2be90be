#version 460
// compile: -g
// declines: unroll
// count: 2 OpLoopMerge
// check: > .*at line 11 not unrolled: its trip count is not known
// check: > .*at line 12 not unrolled: the copies would add over 8192 instructions
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { uint data[]; };
void main() {
    uint sum = data[0], trips = data[1] & 7u;
    [[unroll]] for (uint i = 0u; i < trips; i++) sum = sum * sum + i;
    [[unroll]] for (uint i = 0u; i < 9000u; i++) sum = sum * sum + i;
    data[2] = sum;
}
// lavapipe obeys the hint, and takes half a minute to compile 9,000 copies.
// run: no
