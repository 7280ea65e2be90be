#version 460
// divergent: pushed flatInput facing varying_
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(push_constant) uniform Push { uint n; uint m; } push;
layout(location = 1) flat in uint id;
void main() {
    uint pushed = push.n, flatInput = id;
    bool facing = gl_FrontFacing;
    float varying_ = v.x;
    color = v * float(pushed + flatInput);
}
