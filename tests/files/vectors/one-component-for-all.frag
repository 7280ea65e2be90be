#version 460
// fires: vectorize
// check: OpVectorShuffle %v4float \S+ \S+ 2 2 2 2
// not: OpCompositeExtract
layout(location = 0) in vec4 first;
layout(location = 1) in vec4 second;
layout(location = 0) out vec4 color;

void main() {
    vec4 a = first * 2.0, b = second + 1.0;
    color = vec4(a.x - b.z, a.y - b.z, a.z - b.z, a.w - b.z);
}
