#version 460
// analyze: --assume single-patch-tes
// uniform: perPatch level
// divergent: coordinate
layout(triangles) in;
layout(location = 0) patch in float shared_;
void main() { float perPatch = shared_, level = gl_TessLevelInner[0], coordinate = gl_TessCoord.x; }
