#version 460
// fires: merge-stores
// count: 4 OpStore
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[32]; };
void main() {
    uint i = gl_LocalInvocationIndex;
    uvec2 rows[2];
    rows[0] = rows[1] = uvec2(0);
    rows[i & 1] = uvec2(i, 7);
    rows[i & 1].y = 7;
    u[i] = rows[u[i] & 1].x;
}
