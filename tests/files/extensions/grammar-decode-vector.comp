#version 460
// A shader that glslang 16 compiles with a vector decode callback is optimized, not copied.
// run: no
// debug: -g
// flags: --no-pass-through --check-ir
// not: OpIMul
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_NV_cooperative_matrix2 : require
#extension GL_NV_cooperative_matrix_decode_vector : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 32) in;
layout(binding = 0, std430) buffer Src { float16_t src[]; };
layout(binding = 1, std430) buffer Dst { float dst[]; };
layout(buffer_reference, std430, buffer_reference_align = 2) buffer Packed { float16_t scale; };
float16_t one(const in Packed p, const in uint32_t block[2], const in uint32_t at[2]) { return p.scale; }
f16vec2 two(const in Packed p, const in uint32_t block[2], const in uint32_t at[2]) { return f16vec2(p.scale); }
void main() {
    uint side = 8u;
    coopmat<float16_t, gl_ScopeWorkgroup, 32, 32, gl_MatrixUseA> m;
    tensorLayoutNV<2> t = setTensorLayoutBlockSizeNV(createTensorLayoutNV(2), 1, side * 2u);
    coopMatLoadTensorNV(m, src, 0, t, one, two);
    coopMatStoreTensorNV(m, src, 0, t);
}
