#version 460
// uniform: inBreakBlock
// divergent: after
#extension GL_EXT_maximal_reconvergence : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() [[maximally_reconverges]] {
    uint j;
    for (j = 0; ; j++) if (j >= gl_LocalInvocationIndex % 5) { uint inBreakBlock = j; break; }
    uint after = j;
    u[gl_LocalInvocationIndex] = j;
}
