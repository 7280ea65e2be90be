#version 460
// Only the lanes that live have given the variable a value.
// env: vulkan1.1
// flags: --discard-to-demote
// declines: discard-to-demote
// count: 1 OpKill
// not: OpDemote
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(push_constant) uniform Push { int count; };
void main() {
    int kind;
    for (int i = 0; i < count; i++) kind = i * i;
    if (count <= 0) discard;
    color = v;
    switch (kind) { case 1: color = v.wzyx; break; case 4: color = v.yyxx; break; }
}
