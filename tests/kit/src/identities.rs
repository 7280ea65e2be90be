//! Pairs of expressions that must be equal. The second is a known number, or is made of simpler operations.
//!
//! The tests put them to the executor and to a device, so the two agree on what each operation means.

use anyhow::Result;

use crate::tools;

/// `x` is 0.75, `v` is (1, 2, 3), `n` is -7, `u` is 0x12345678 and `i` is the lane, and no compiler can know that.
#[rustfmt::skip]
pub const COMPUTE: &[[&str; 2]] = &[
    ["sin(x) + 2.0 * cos(x) + tan(x)", "3.0766130"],
    ["asin(x) + 2.0 * acos(x) + 3.0 * atan(x) + atan(x, -2.0)", "7.0068559"],
    ["exp(x) + 2.0 * log(x) + exp2(x) + 3.0 * log2(x) + pow(x, 3.0)", "2.4001912"],
    ["sqrt(x) + 2.0 * inversesqrt(x) + sinh(x) + 2.0 * tanh(x)", "5.2680411"],
    ["floor(-x) + 2.0 * ceil(-x) + 4.0 * trunc(-x * 3.0) + 8.0 * fract(-x) + roundEven(x * 6.0)", "-3.0"],
    ["mix(2.0, 6.0, x) + smoothstep(0.5, 1.5, x) + step(1.0, x) + fma(x, 2.0, 3.0)", "9.65625"],
    ["mod(-x * 5.0, 2.0) + clamp(x, 1.0, 2.0) + min(x, 0.5) + sign(-x) + ldexp(x, 3)", "6.75"],
    ["dot(cross(v, v.zxy), vec3(1, 10, 100)) + length(v) + distance(v, v.zyx)", "-422.42992"],
    ["reflect(v, vec3(0, 1, 0)).y + refract(normalize(v), vec3(0, 0, -1), x).z + faceforward(v, v, v).x", "-2.1060153"],
    ["(mat2x3(v, v.zyx) * v.xy).x + (v * mat2x3(v, v.zyx)).y + outerProduct(v.xy, v)[2][1]", "23.0"],
    ["(mat2(v, x) * transpose(mat2(x, v)))[0][1] + determinant(mat3(v, v.zxy, v.yzx)) + inverse(mat2(v, x))[0][1]", "21.380952"],
    ["n / 2 + (n >> 1) * 10 + abs(n) * 100 + min(n, 3) + findMSB(n) + sign(n)", "651"],
    ["bitCount(u) + findLSB(u) * 100 + findMSB(u) * 1000 + int(bitfieldReverse(u) & 255u)", "28385"],
    ["bitfieldExtract(n, 1, 3) + int(bitfieldExtract(u, 4, 8)) + int(bitfieldInsert(u, 5u, 0, 28) & 15u)", "104"],
    ["int(int8_t(u >> 4) * int8_t(3)) + int(uint16_t(u) >> 12) + int((uint64_t(u) << 20) >> 40)", "349"],
    ["packUnorm4x8(vec4(x, 1, 0, 0)) + (packHalf2x16(vec2(0, x)) >> 16) + (packSnorm2x16(vec2(-x, 0)) >> 8)", "80479"],
    ["unpackUnorm4x8(u).y * 255.0 + unpackHalf2x16(u).x + unpackSnorm2x16(u).y * 32767.0", "4849.5"],
    ["float(float16_t(x * 1000.0)) + float(double(x) * 4.0) + float(int(-x * 3.0)) + float(uint(x * 3.0))", "753.0"],
    ["subgroupAdd(3u) + subgroupExclusiveAdd(2u)", "3u * gl_SubgroupSize + 2u * gl_SubgroupInvocationID"],
    ["subgroupShuffleXor(gl_SubgroupInvocationID, 3u) + subgroupQuadSwapVertical(gl_SubgroupInvocationID)", "(gl_SubgroupInvocationID ^ 3u) + (gl_SubgroupInvocationID ^ 2u)"],
    ["subgroupBallotInclusiveBitCount(subgroupBallot(gl_SubgroupInvocationID % 2u == 0u))", "gl_SubgroupInvocationID / 2u + 1u"],
    ["subgroupClusteredMax(gl_SubgroupInvocationID, 4u) + subgroupBallotBitCount(gl_SubgroupLtMask)", "(gl_SubgroupInvocationID | 3u) + gl_SubgroupInvocationID"],
];

/// `p` is the pixel's centre.
#[rustfmt::skip]
pub const FRAGMENT: &[[&str; 2]] = &[
    ["dFdx(3.0 * p.x + p.y) + 10.0 * dFdy(p.x - 2.0 * p.y)", "-17.0"],
    ["dFdxFine(p.x * p.y) + 100.0 * dFdyFine(p.x * p.y)", "p.y + 100.0 * p.x"],
    ["fwidthCoarse(p.y - 4.0 * p.x) + fract(p.x)", "5.5"],
    ["subgroupQuadSwapHorizontal(p.x) + subgroupQuadBroadcast(p.y, 2u)", "float(int(p.x) ^ 1) + float(int(p.y) | 1) + 1.0"],
];

const HEADER: &str = "#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
";

/// Each pair as two modules, with a name.
pub fn modules(change: &str) -> Result<Vec<(String, [Vec<u32>; 2])>> {
    let compute = |expression: &str| {
        let code = "layout(local_size_x = 128) in; layout(binding = 0) buffer B { float results[128]; };
            void main() { uint i = gl_LocalInvocationIndex, zero = gl_NumWorkGroups.z >> 20; barrier();
            float x = 0.75 + zero; vec3 v = vec3(1, 2, 3) + zero; int n = int(zero) - 7; uint u = 0x12345678u + zero;";
        tools::compile("comp", &format!("{HEADER}{code} results[i] = float({expression}); }}"), &[])
    };
    let fragment = |expression: &str| {
        let code = "layout(location = 0) out float result; void main() { vec2 p = gl_FragCoord.xy;";
        tools::compile("frag", &format!("{HEADER}{code} result = {expression}; }}"), &[])
    };
    let pair = |&[own, known]: &[&str; 2], compile: &dyn Fn(&str) -> Result<Vec<u32>>| {
        Ok((own.to_owned(), [compile(own)?, compile(&format!("({known}){change}"))?]))
    };
    COMPUTE.iter().map(|it| pair(it, &compute)).chain(FRAGMENT.iter().map(|it| pair(it, &fragment))).collect()
}
