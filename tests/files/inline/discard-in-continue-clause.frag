#version 460
// A continue construct cannot hold a terminator, so its code moves to the body.
// fires: inline
// not: OpFunctionCall
// count: 1 OpKill
// env: vulkan1.1
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
int advance(int i) { if (v.x * float(i) > 2.0) discard; return i + 1; }
void main() {
    color = vec4(0.0);
    for (int i = 0; float(i) < 6.0 * v.y; i = advance(i)) color += v;
}
