#version 460
// A count that folds to a constant above the maximum, in a branch that never runs, must not make the module
// invalid.
// run: no
// compile: -S mesh
// check: OpCopyObject
#extension GL_EXT_mesh_shader : require
layout(local_size_x=1) in; layout(triangles, max_vertices=3, max_primitives=1) out;
layout(binding=1) readonly buffer O { uint k; };
void main() {
    uint many = 9;
    if (k == 77u) SetMeshOutputsEXT(many, 1); else SetMeshOutputsEXT(3, 1);
    gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
}
