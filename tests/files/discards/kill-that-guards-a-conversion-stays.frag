#version 460
// Converting a float that is out of range is undefined behaviour.
// env: vulkan1.1
// flags: --discard-to-demote
// declines: discard-to-demote
// count: 1 OpKill
// not: OpDemote
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
void main() {
    if (abs(v.x) > 100.0) discard;
    color = vec4(int(v.x));
}
