//! The harness feeds every kind of input and watches every kind of output.
//!
//! Each shader is compiled with `K` at 1 and at 1.01. That error must be caught, with the right name.

use anyhow::Result;
use wavewise_gpu_tests::Bench;

use crate::{bench, compile};

const FRAGMENT: &str = "layout(location = 0) in vec4 v; layout(location = 0) out vec4 color;";

/// The stage, the declarations, the code, and what the difference must name.
#[rustfmt::skip]
const CASES: &[(&str, &str, &str, &str)] = &[
    ("comp", "layout(set = 3, binding = 9) buffer Data { uint n; mat3 m; float tail[]; } data;", "data.tail[gl_WorkGroupID.x] = data.m[1][1] * K;", "tail[0]"),
    ("comp", "layout(binding = 0) buffer D { uint n[]; } d[3];", "d[2].n[gl_WorkGroupID.x] *= uint(100.5 * K);", "element 2 of d"),
    ("comp", "layout(binding = 0, rgba16f) uniform image3D i;", "ivec3 p = ivec3(gl_GlobalInvocationID); imageStore(i, p, imageLoad(i, p) * 2.0 * K);", "pixel (0, 0, 0)"),
    ("comp", "layout(binding = 0, rgba8) uniform imageCube i;", "imageStore(i, ivec3(gl_GlobalInvocationID.xy, 5), vec4(K * imageSize(i).x / 40.0));", "pixel (0, 0, 5)"),
    ("comp", "layout(binding = 0) writeonly uniform uimage1D i;", "imageStore(i, int(gl_GlobalInvocationID.x), uvec4(100.5 * K));", "pixel (0, 0)"),
    ("comp", "layout(constant_id = 1) const bool ON = false; layout(binding = 0) buffer D { float f; };", "f = ON ? K : 1.0;", "f (byte 0)"),
    ("frag", "layout(binding = 0) uniform sampler2D t[3]; vec4 get(sampler2D s) { return textureLod(s, vec2(0.3), 2.0); }", "color = get(t[1]) * K;", "colour target 0"),
    ("frag", "layout(binding = 0) uniform textureCubeArray t; layout(binding = 1) uniform sampler s;", "color = texture(samplerCubeArray(t, s), v) * K;", "colour target 0"),
    ("frag", "layout(binding = 0) uniform sampler2DArrayShadow t;", "color = vec4(texture(t, v) * K);", "colour target 0"),
    ("frag", "layout(binding = 0) uniform isampler3D t; layout(binding = 1) uniform sampler1D u;", "color = texture(t, v.xyz) * texture(u, v.w) * K;", "colour target 0"),
    ("frag", "layout(binding = 0) uniform sampler2DMS t;", "color = texelFetch(t, ivec2(1), 2) * K;", "colour target 0"),
    ("frag", "layout(push_constant) uniform P { vec2 a; }; layout(binding = 4) uniform U { vec2 b; };", "color = vec4(a * b * K, 0, 0);", "colour target 0"),
    ("frag", "layout(location = 1) in B { flat ivec2 n; mat2 m; } b; layout(location = 2) out uvec2 ids;", "color = v; ids = uvec2(b.n * b.m[1] * 900.0 * K + 900.0);", "colour target 2"),
    ("frag", "", "color = v; gl_FragDepth = 0.5 * K;", "depth"),
    ("frag", "", "color = v; if (gl_FragCoord.x > 20.4 * K) discard;", "discarded"),
    ("frag", "layout(binding = 0) buffer D { uint n; };", "atomicAdd(n, uint(100.5 * K));", "n (byte 0)"),
    ("vert", "layout(location = 3) in vec3 p;", "gl_Position = vec4(p, K);", "Position[3] of vertex 0"),
    ("vert", "layout(location = 0) in mat2 m; layout(location = 2) in uint n; layout(location = 1) out float w[2];", "gl_Position = vec4(1); w[1] = m[1].y * n * K;", "w[1]"),
];

fn add_cases(bench: &Bench, factor: &str) -> Result<()> {
    for (number, &(stage, declarations, code, _)) in CASES.iter().enumerate() {
        let varyings = if stage == "frag" { FRAGMENT } else { "" };
        let with = |factor| {
            compile(stage, &format!("#define K {factor}\n{varyings} {declarations} void main() {{ {code} }}"))
        };
        bench.add_pair(&format!("{number:02}"), &with("1.0"), &with(factor))?;
    }
    Ok(())
}

#[test]
fn an_error_of_one_percent_is_caught_and_named() -> Result<()> {
    let bench = bench();
    add_cases(&bench, "1.01")?;
    let (code, rows) = bench.verify("before after")?;
    assert_eq!((code, rows.len()), (1, CASES.len()));
    for (row, (.., named)) in rows.iter().zip(CASES) {
        assert!(row["difference"].to_string().contains(named), "expected {named}: {row}");
    }
    Ok(())
}

#[test]
fn equal_shaders_pass_and_the_validation_layer_is_silent() -> Result<()> {
    let bench = bench();
    add_cases(&bench, "1.0")?;
    let mut command = bench.command("verify before after --time --seeds 2")?;
    let output = command
        .env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")
        .env("VK_LOADER_DEBUG", "layer")
        .output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        said.contains("Insert instance layer \"VK_LAYER_KHRONOS_validation\""),
        "the layer did not load: {said}"
    );
    assert!(!said.contains("Validation Error") && !said.contains("Validation Warning"), "{said}");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    Ok(())
}

#[test]
fn the_route_through_naga_passes_and_fails_too() -> Result<()> {
    let bench = bench();
    add_cases(&bench, "1.01")?;
    for case in ["00", "07", "11", "16"] {
        bench.expect_same(&format!("before/{case}.spv --via-naga"))?;
        let (code, rows) = bench.verify(&format!("before/{case}.spv after --via-naga"))?;
        assert!(code == 1 && rows[0]["adapter"].to_string().contains("through naga"), "{rows:?}");
    }
    Ok(())
}
