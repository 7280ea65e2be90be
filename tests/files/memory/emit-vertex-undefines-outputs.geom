#version 460
// declines: dead-stores
// count: 2 OpStore %shade
layout(points) in;
layout(points, max_vertices = 2) out;
layout(location = 0) out float shade;
void main() { shade = 1.0; EmitVertex(); shade = 1.0; EmitVertex(); }
