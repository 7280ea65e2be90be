#version 460
// fires: simplify-composite
// count: 1 OpTranspose
// check: OpVectorShuffle %v3float .* 2 0 3$
layout(location = 0) in vec4 first;
layout(location = 1) in vec4 second;
layout(location = 0) out vec4 color;

void main() {
    vec4 a = abs(first), b = abs(second);
    mat3x2 m = mat3x2(a.z, b.x, a.x, b.y, a.w, b.z);
    color = ((m * a.xyz) * m).xyzz;
}
