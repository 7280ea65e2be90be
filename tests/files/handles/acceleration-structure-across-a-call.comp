#version 460
// Inlining the call splits the block between the load and the query, so the load is made again.
// run: no
// not: OpFunctionCall
// check: OpSelectionMerge
// check: OpLoad %\d+\b
// check: OpRayQueryInitializeKHR
#extension GL_EXT_ray_query : require
layout(binding = 0) uniform accelerationStructureEXT scenes[2];
layout(binding = 1) buffer Data { float f[4]; };
float reach() { if (f[0] > 0.0) { f[1] = 2.0; return 1.0; } return f[2]; }
void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scenes[1], 0, 255, vec3(0), 0.0, vec3(1), reach());
    f[3] = float(rayQueryProceedEXT(query));
}
