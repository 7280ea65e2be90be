#version 460
// fires: vectorize
// count: 1 OpBitcast %v4uint
// not: OpBitcast %uint
layout(location = 0) flat in ivec4 first;
layout(location = 0) out uvec4 color;

void main() {
    ivec4 a = first * 3;
    color = uvec4(uint(a.x) >> 1u, uint(a.y) >> 2u, uint(a.z) >> 3u, uint(a.w) >> 4u);
}
