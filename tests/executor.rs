//! What `verify --backend cpu` must tell apart, and what it must not.
#![cfg(feature = "verify")]

use std::process::Command;

use serde_json::Value;
use wavewise::Options;
use wavewise_testkit::{identities, tools};

const EXTENSIONS: [&str; 11] = [
    "EXT_buffer_reference",
    "EXT_demote_to_helper_invocation",
    "EXT_mesh_shader",
    "EXT_nonuniform_qualifier",
    "EXT_ray_query",
    "EXT_ray_tracing",
    "EXT_shader_explicit_arithmetic_types",
    "KHR_cooperative_matrix",
    "KHR_memory_scope_semantics",
    "KHR_shader_subgroup_arithmetic",
    "EXT_debug_printf",
];
const COMPUTE: &str =
    "layout(local_size_x = 32) in; layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
    #define i gl_LocalInvocationIndex\n";
const FRAGMENT: &str = "layout(location = 0) in vec2 uv; layout(location = 0) out vec4 color;
    layout(binding = 0) uniform sampler2D pictures[4];\n";

/// The code has `«right|wrong»` where the two differ.
fn build(stage: &str, code: &str, flags: &[&str]) -> [Vec<u32>; 2] {
    let is_used = |name: &&&str| !name.contains("mesh") || matches!(stage, "mesh" | "task");
    let header: String =
        EXTENSIONS.iter().filter(is_used).map(|it| format!("#extension GL_{it} : enable\n")).collect();
    let choice = regex::Regex::new(r"«([^|]*)\|([^»]*)»").unwrap();
    ["$1", "$2"].map(|side| {
        tools::compile(stage, &format!("#version 460\n{header}{}", choice.replace_all(code, side)), flags)
            .unwrap()
    })
}

fn compare([before, after]: &[Vec<u32>; 2]) -> Value {
    wavewise::testing::compare([before, after], &Options::default(), 0..4, 1e-4, u32::MAX)
}

fn compute(code: &str) -> [Vec<u32>; 2] {
    build("comp", &format!("{COMPUTE} void main() {{ {code} }}"), &[])
}

fn fragment(code: &str) -> [Vec<u32>; 2] {
    build("frag", &format!("{FRAGMENT} void main() {{ {code} }}"), &[])
}

#[test]
fn a_payload_that_is_named_by_its_location_is_seen() {
    let code = "#version 460\n#extension GL_NV_ray_tracing : require
        layout(binding = 0) uniform accelerationStructureNV scene; layout(location = 2) rayPayloadNV float hit;
        void main() { hit = VALUE; traceNV(scene, 0, 255, 0, 0, 0, vec3(0), 0, vec3(1), 1, 2); }";
    expect_difference(
        ["1", "2"].map(|it| tools::compile("rgen", &code.replace("VALUE", it), &[]).unwrap()),
        "2",
    );
}

/// The wrong one differs in a way that has these words, and the right one is the same when it is optimized.
#[track_caller]
fn expect_difference(pair: [Vec<u32>; 2], words: &str) {
    let row = compare(&pair);
    assert!(row["verdict"] == "differs" && row["difference"].to_string().contains(words), "{row}");
    let [right, _] = pair;
    let optimized = wavewise::optimize(&right, &Options::default()).unwrap().words;
    expect_same([right, optimized]);
}

#[track_caller]
fn expect_same(pair: [Vec<u32>; 2]) {
    let row = compare(&pair);
    assert!(row["verdict"] == "same" && row["comparisons"] != 0, "{row}");
}

#[test]
fn operations_compute_their_known_answers() {
    for (change, verdict) in [("", "same"), (" * 1.001", "differs")] {
        let rows =
            identities::modules(change).unwrap().into_iter().map(|(name, pair)| (name, compare(&pair)));
        let wrong: Vec<_> = rows
            .filter(|it| it.1["verdict"] != verdict)
            .map(|(name, row)| format!("{name}: {row}"))
            .collect();
        assert!(wrong.is_empty(), "{wrong:#?}");
    }
}

#[test]
fn every_stage_shows_a_fault() {
    let payload = "layout(location = 0) rayPayloadInEXT vec4 p;";
    let mesh = "layout(local_size_x = 4) in; layout(points, max_vertices = 4, max_primitives = 4) out;";
    for (stage, declarations, code, words) in [
        ("vert", "layout(location = 0) in vec4 a;", "gl_Position = a.«xyzw|xyww»;", "gl_Position[2]"),
        (
            "tesc",
            "layout(vertices = 3) out;",
            "gl_out[gl_InvocationID].gl_Position = gl_in[«gl_InvocationID|0»].gl_Position;",
            "gl_out",
        ),
        (
            "tese",
            "layout(quads) in;",
            "gl_Position = gl_in[1].gl_Position * gl_TessCoord.«x|y»;",
            "gl_Position",
        ),
        (
            "geom",
            "layout(points) in; layout(points, max_vertices = 2) out;",
            "gl_PointSize = 2; EmitVertex(); «gl_PointSize = 2;|» EmitVertex();",
            "gl_PointSize",
        ),
        (
            "task",
            "taskPayloadSharedEXT uint first;",
            "first = gl_WorkGroupID.x + «1|2»; EmitMeshTasksEXT(1, 1, 1);",
            "EmitMeshTasks",
        ),
        ("mesh", mesh, "SetMeshOutputsEXT(«4|3», 4);", "SetMeshOutputs"),
        ("mesh", mesh, "gl_PrimitivePointIndicesEXT[gl_LocalInvocationIndex] = «1|2»;", "Indices"),
        (
            "rgen",
            "layout(location = 0) callableDataEXT float d;",
            "d = gl_LaunchIDEXT.«x|y»; executeCallableEXT(0, 0);",
            "ExecuteCallable",
        ),
        ("rchit", payload, "p.x = «gl_HitTEXT|gl_RayTminEXT»;", "p[0]"),
        ("rahit", payload, "if (p.x «>|<» 0.5) ignoreIntersectionEXT;", "effects"),
        ("rmiss", payload, "«p.w = 0;|»", "p[3]"),
        ("rint", "", "reportIntersectionEXT(gl_RayTminEXT, «0|1»);", "ReportIntersection"),
        ("rcall", "layout(location = 0) callableDataInEXT int d;", "d «+|-»= 1;", "\"d\""),
    ] {
        expect_difference(build(stage, &format!("{declarations} void main() {{ {code} }}"), &[]), words);
    }
}

#[test]
fn every_kind_of_resource_shows_a_fault() {
    let scene = "layout(binding = 1) uniform accelerationStructureEXT scene;";
    let query = "rayQueryEXT q; rayQueryInitializeEXT(q, scene, 0, 255, vec3(0), 0, vec3(f[i]), «9|8»); while (rayQueryProceedEXT(q)) u[i]++;";
    let matrix = "coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> m; coopMatLoad(m, f, 0, 16, 0); coopMatStore(m * «2.0|3.0», f, 0, 16, 0);";
    let links = "layout(buffer_reference) buffer Link; layout(buffer_reference) buffer Link { Link next; uint64_t n; }; layout(push_constant) uniform P { Link first; };";
    for (declarations, code, words) in [
        (scene, query, "effects"),
        ("", matrix, "CooperativeMatrixStore"),
        (links, "first.next«.next|».n = 5;", "device address"),
        (
            "layout(binding = 1, r32ui) uniform uimageBuffer texels;",
            "imageAtomicAdd(texels, int(i), «2|3»);",
            "texel",
        ),
        ("layout(binding = 1, row_major) buffer M { mat2x3 m; };", "m[1][«2|1»] = 4.0;", "m[1][1]"),
        (
            "layout(binding = 1) buffer Bytes { uint8_t bytes[]; };",
            "bytes[i] = uint8_t(i == 5 ? «1|2» : 0);",
            "bytes[5]",
        ),
        ("shared uint s[32];", "s[i] = i; «barrier();|» u[i] = s[31 - i];", "undefined"),
        ("", "debugPrintfEXT(\"«a|b» %u\", i);", "effect 0"),
    ] {
        expect_difference(
            build("comp", &format!("{COMPUTE}{declarations} void main() {{ {code} }}"), &[]),
            words,
        );
    }
    let attachment = "layout(input_attachment_index = 0, binding = 1) uniform subpassInput below;";
    expect_difference(
        build(
            "frag",
            &format!("{FRAGMENT}{attachment} void main() {{ color = subpassLoad(below).«rgba|bgra»; }}"),
            &[],
        ),
        "color[0]",
    );
    expect_difference(fragment("color = texture(pictures[1], uv * «1.0|1.01»);"), "color");
}

#[test]
fn the_optimized_shader_may_never_be_less_defined() {
    expect_difference(compute("float sum« = 0.0|»; f[i] += sum;"), "undefined");
    expect_difference(
        compute(
            "uint a[2] = uint[](1, 2), k = u[i]; «if (k < 2)|» k = a[k];«| k = u[i] < 2 ? k : u[i];» u[i] = k;",
        ),
        "beyond an array",
    );
    expect_difference(compute("for (uint n = 0; n < 3; «n++|») u[i] = 1;"), "does not end");
    expect_difference(
        fragment("color = textureLod(pictures[«nonuniformEXT|»(int(gl_FragCoord.x) & 3)], uv, 0);"),
        "NonUniform",
    );
    let discard = "if (int(gl_FragCoord.x) % 2 == 0) terminateInvocation;";
    let code = format!(
        "#extension GL_EXT_terminate_invocation : enable\n{FRAGMENT} void main() {{ «|{discard}» color = texture(pictures[0], uv); «{discard}|» }}"
    );
    expect_difference(build("frag", &code, &[]), "undefined");
    expect_difference(
        build(
            "frag",
            &format!("«layout(early_fragment_tests) in;|»{FRAGMENT} void main() {{ color = vec4(1); }}"),
            &[],
        ),
        "EarlyFragmentTests",
    );
}

#[test]
fn what_the_original_leaves_open_is_no_difference() {
    expect_same(compute("uint x«| = 4»; if (i < 4) x = 9; u[i] = x;"));
    expect_same(compute("uint a[2] = uint[](1, 2); u[i] = a[u[i]«| & 1»];"));
    expect_same(compute("«u[0] = i; f[i] = u[0];|f[i] = i; u[0] = i;»"));
    expect_same(compute("float k = 2.2; f[i] *= «sin(k)|0.80849636»;"));
    expect_same(fragment(
        "«color = texture(pictures[0], uv);|» if (uv.x > 0.5) demote; «|color = texture(pictures[0], uv);»",
    ));
}

#[test]
fn lanes_meet_at_every_subgroup_size_and_only_where_promised() {
    for size in [4, 8, 16, 32, 64, 128] {
        expect_difference(
            compute(&format!("u[i] = subgroupAdd(i) + uint(gl_SubgroupSize == {size}) * «0|1»;")),
            "u[",
        );
    }
    // After a return in one arm, nothing promises that the other lanes meet again.
    let parting = "if (i % 2 == 0) { if (i == 30) return; f[i] = 1; }";
    let sum = "uint sum = subgroupAdd(uint(i < 8));";
    expect_difference(compute(&format!("«{sum}|» {parting} «|{sum}» u[i] = sum;")), "u[");
    expect_same(compute(&format!("{parting} {sum} u[i] = sum«| + 0»;")));
}

#[test]
fn steering_finds_what_chance_does_not() {
    for condition in [
        "u[i + 32] == 0x51a7c0deu",
        "(u[0] & 0x40000u) != 0 && (u[0] >> 28) == 9 && u[1] * 3 + 1 == 3001",
        "length(vec2(f[0], f[1]) - 100.0) < 0.5",
        "unpackHalf2x16(u[2]).y > 700.0",
    ] {
        let pair = compute(&format!("f[i + 32] = 1; if ({condition}) f[i + 32] = «2|3»;"));
        assert_eq!(compare(&[pair[0].clone(), pair[0].clone()])["coverage"]["share"], 1.0, "{condition}");
        expect_difference(pair, "f[");
    }
    let skipped = "f[i + 32] = «2|3»; if (u[0] != 0x51a7c0deu) f[i + 32] = 1;";
    expect_difference(compute(skipped), "f[");
    let constant = format!(
        "{COMPUTE} layout(constant_id = 3) const int MODE = 0; void main() {{ u[i] = 1; if (MODE == 77) u[i] = «2|3»; }}"
    );
    expect_difference(build("comp", &constant, &[]), "u[");
}

#[test]
fn no_evidence_is_no_pass() {
    for (code, reason) in [
        ("f[i] = sqrt(-1.0 - f[i] * f[i]);", "only NaN"),
        ("uint k; u[k] = 1;", "undefined index"),
        ("if (i * i == 2) u[i] = 1;", "wrote nothing"),
    ] {
        let row = compare(&compute(code));
        assert!(row["verdict"] == "inconclusive" && row["reason"].to_string().contains(reason), "{row}");
    }
}

#[test]
fn the_command_names_the_line_and_can_repeat_and_bisect() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| {
        let command = &mut Command::new(env!("CARGO_BIN_EXE_wavewise"));
        let output = command.args(arguments.split(' ')).current_dir(folder.path()).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    };
    for flag in ["-g", "-gV"] {
        let pair = build(
            "comp",
            &format!("{COMPUTE} void main() {{\n f[i] = i == 0 ? «1.5|2.5» : 0.0; }}"),
            &[flag],
        );
        ["a.spv", "b.spv"]
            .iter()
            .zip(&pair)
            .for_each(|(name, words)| tools::write_words(&folder.path().join(name), words).unwrap());
        let (code, text) = run("verify --backend cpu a.spv b.spv");
        assert!(code == 1 && text.contains("shader.comp:15: original 1.5, optimized 2.5"), "{text}");
        assert_eq!(
            run(text.trim_end().split_once("repeat with: wavewise ").unwrap().1),
            (code, text.clone())
        );
    }
    let (code, text) = run("verify --backend cpu a.spv");
    assert!(code == 0 && text.contains("100% of the blocks ran"), "{text}");
    assert_eq!(run("--verify --backend cpu a.spv -o out.spv").0, 0);
    assert_eq!(run("verify --backend cpu --time a.spv").0, 2);
    // Fast math regroups the products, and this shader looks at their last bits.
    let risky =
        &compute("u[i] = floatBitsToUint(f[i] * 3.0 * 5.0) == floatBitsToUint(f[i] * 15.0) ? 1 : 2;")[0];
    tools::write_words(&folder.path().join("c.spv"), risky).unwrap();
    let (code, text) = run("verify --backend cpu --json --bisect --fast-math c.spv");
    let row = &serde_json::from_str::<Value>(&text).unwrap()["modules"][0];
    assert!(
        code == 1 && row["first_differing_pass"] == "simplify-float" && row["coverage"]["blocks"] == 1,
        "{text}"
    );
}

#[test]
fn a_second_writer_is_a_difference_though_it_writes_the_same() {
    expect_difference(compute("if (i «==|!=» 0) u[0] = 7;"), "several invocations");
    let levels =
        "layout(vertices = 3) out; void main() { if (gl_InvocationID «==|!=» 0) gl_TessLevelInner[0] = 2; }";
    expect_difference(build("tesc", levels, &[]), "several invocations");
    expect_same(compute("if (i «!=|==» 0) u[0] = 7;"));
}

#[test]
fn writers_of_different_bytes_or_with_a_barrier_between_them_do_not_race() {
    expect_same(compute("if (i == «1|0») u[0] = 5; barrier(); if (i == 1) u[0] *= 3;"));
    let bytes = "layout(local_size_x = 4) in;
        layout(binding = 0) buffer Data { uint8_t bytes[4]; };
        void main() {
            uint i = gl_LocalInvocationIndex;
            «if (i == 0) for (; i < 4; i++)|» bytes[i] = uint8_t(i + 7);
        }";
    expect_same(build("comp", bytes, &[]));
}

#[test]
fn an_atomic_hides_no_race_of_the_stores_before_it() {
    expect_same(compute("u[0] = 1; «|if (i == 0)» atomicMax(u[0], 1);"));
}

#[test]
fn an_atomic_minimum_shows_a_large_operand() {
    expect_difference(compute("atomicMin(u[i], floatBitsToUint(f[i] * «2|3»));"), "u[");
}

#[test]
fn a_method_on_a_struct_in_a_buffer_has_no_verdict_before_it_is_legalized() {
    let code = "OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main \"main\" %color %data
        OpExecutionMode %main OriginUpperLeft
        OpDecorate %color Location 0
        OpDecorate %Data Block
        OpMemberDecorate %Data 0 Offset 16
        %void = OpTypeVoid
        %float = OpTypeFloat 32
        %Data = OpTypeStruct %float
        %Local = OpTypeStruct %float
        %to_data = OpTypePointer Uniform %Data
        %to_local = OpTypePointer Function %Local
        %to_color = OpTypePointer Output %float
        %data = OpVariable %to_data Uniform
        %color = OpVariable %to_color Output
        %of_main = OpTypeFunction %void
        %of_get = OpTypeFunction %float %to_local
        %main = OpFunction %void None %of_main
        %1 = OpLabel
        %value = OpFunctionCall %float %get %data
        OpStore %color %value
        OpReturn
        OpFunctionEnd
        %get = OpFunction %float None %of_get
        %this = OpFunctionParameter %to_local
        %2 = OpLabel
        %whole = OpLoad %Local %this
        %member = OpCompositeExtract %float %whole 0
        OpReturnValue %member
        OpFunctionEnd";
    let words = tools::compile("spvasm", code, &[]).unwrap();
    let row = compare(&[words.clone(), words]);
    assert!(
        row["verdict"] == "inconclusive" && row["reason"].to_string().contains("another layout"),
        "{row}"
    );
}

#[test]
fn the_open_bits_of_a_nan_leave_its_neighbour_in_memory_defined() {
    let halves = |body: &str| {
        let data = "layout(local_size_x = 1) in; layout(binding = 0) buffer Data { float16_t real; uint16_t count; };";
        build("comp", &format!("{data} void main() {{ real = (real - real) / (real - real); {body} }}"), &[])
    };
    expect_difference(halves("count = uint16_t(«1|2»);"), "count");
}

#[test]
fn lanes_that_leave_early_may_do_their_atomics_last() {
    let (odd, even) = ("u[i + 1] = atomicExchange(u[0], 1);", "u[i + 1] = atomicExchange(u[0], 2);");
    let then = "f[i] = 1;";
    expect_same(compute(&format!(
        "{then} «if (i % 2 == 1) {{ {odd} return; }} {even}|if (i % 2 == 0) {{ {even} return; }} {odd}»"
    )));
    expect_same(compute(&format!("{then} if (i % 2 == 1) {{ {odd} return; }} «else|» {{ {even} }}")));
}
