#version 450
// No code reads a passthrough input, yet it is copied to the output, so trimming must keep it.
// flags: --trim-interface
// run: no
// count: 2 OpVariable .* Input
#extension GL_NV_geometry_shader_passthrough : require
layout(triangles) in;
layout(passthrough) in gl_PerVertex { vec4 gl_Position; } gl_in[];
layout(location = 0, passthrough) in vec2 uv[];
layout(push_constant) uniform P { int layer; };
void main() { gl_Layer = layer; }
