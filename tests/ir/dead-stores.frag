#version 460
// The first store is overwritten unseen.
layout(location = 0) in vec2 v;
layout(location = 0) out vec2 color;
void main() {
    color = vec2(0);
    color = v;
}
//| fn %main.0() -> Void {
//|   %1: f32x2 = Load %v.2
//|   Store %color.3, %1
//|   Return
//| }
