#version 460
// fires: vectorize
// count: 2 NoContraction
// not: OpF(Add|Mul) %float
layout(location = 0) in vec4 first;
layout(location = 1) in vec4 second;
layout(location = 0) out vec4 color;

void main() {
    vec4 a = first, b = second;
    precise vec3 sum = vec3(a.x * b.x + b.x, a.y * b.y + b.y, a.z * b.z + b.z);
    color = sum.xyzz;
}
