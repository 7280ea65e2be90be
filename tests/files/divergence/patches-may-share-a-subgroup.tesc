#version 460
// analyze: --assume single-patch-tes
// divergent: primitive
layout(vertices = 3) out;
void main() { int primitive = gl_PrimitiveID; }
