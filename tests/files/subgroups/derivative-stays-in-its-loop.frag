#version 460
// declines: derivative-cse
// count: 2 OpDPdx
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(push_constant) uniform Push { uint n; uint m; } push;
void main() {
    vec4 x = v;
    uint i = 0;
    do { color = dFdx(x) * float(i); } while (++i < push.n);
    color += dFdx(x);
}
