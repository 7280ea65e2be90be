#version 460
// fires: merge-stores
// count: 2 OpStore
// not: OpAccessChain
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 other;
void main() {
    color = vec4(v.xyz, 1.0);
    color.a = 1.0;
    other = v;
    other.g = v.g;
}
