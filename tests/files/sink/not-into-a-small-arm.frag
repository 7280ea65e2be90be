#version 460
// A driver runs this arm without a branch, which it would not do with the dot product in it.
// declines: sink
// check: ^\| .*OpDot
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
void main() {
    vec4 own = v;
    float shine = dot(own, own);
    float specular = own.x + own.y;
    if (own.z > 0.0) specular = pow(shine, 16.0) * pow(own.w, 4.0) * own.x * own.y;
    color = own * specular;
}
