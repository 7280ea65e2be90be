//! `verify` says what it knows, and no more.

use anyhow::Result;
use wavewise_gpu_tests::faults::{self, Fault};

use crate::{bench, compile};

fn compute(code: &str) -> Vec<u32> {
    let header = "#extension GL_KHR_shader_subgroup_ballot : require\nlayout(local_size_x = 16) in;";
    let buffer = "layout(binding = 0) buffer Data { uint u[128]; float f[128]; };";
    compile("comp", &format!("{header} {buffer} void main() {{ uint i = gl_GlobalInvocationID.x; {code} }}"))
}

#[track_caller]
fn expect_inconclusive(words: &[u32], flags: &str, reason: &str) {
    let bench = bench();
    bench.add("a.spv", words).unwrap();
    let (code, rows) = bench.verify(&format!("a.spv a.spv {flags}")).unwrap();
    assert!(code == 3 && rows[0]["reason"].to_string().contains(reason), "{rows:?}");
}

#[test]
fn no_answer_is_never_a_pass() {
    expect_inconclusive(&compute("if (u[i] == 0xdeadbeef) f[i] = 1.0;"), "", "wrote nothing");
    expect_inconclusive(
        &compile("geom", "layout(points) in; layout(points, max_vertices = 1) out; void main() {}"),
        "",
        "Geometry",
    );
    let texels =
        "layout(binding = 0, r32f) uniform imageBuffer b; void main() { imageStore(b, 0, vec4(1)); }";
    expect_inconclusive(&compile("comp", texels), "", "texel buffers");
}

#[test]
fn an_inconclusive_run_says_what_the_executor_finds() {
    let texels =
        "layout(binding = 0, r32f) uniform imageBuffer b; void main() { imageStore(b, 0, vec4(1)); }";
    expect_inconclusive(&compile("comp", texels), "", "--backend cpu has an answer: the same");
    expect_inconclusive(&compute("f[i] = sqrt(f[i] - 6000.0);"), "", "little but NaN");
}

#[test]
fn what_the_adapter_lacks_is_not_run() {
    let buffer = "layout(binding = 0) buffer B { uint u; };";
    expect_inconclusive(
        &compile(
            "comp",
            &format!("layout(local_size_x = 1024, local_size_y = 64) in; {buffer} void main() {{ u = 1; }}"),
        ),
        "",
        "limits",
    );
    expect_inconclusive(
        &compile("comp", &format!("shared uint s[100000]; {buffer} void main() {{ s[u] = 1; u = s[0]; }}")),
        "",
        "400000 bytes",
    );
    let flow = format!(
        "#extension GL_EXT_subgroup_uniform_control_flow : require\n{buffer} void main() [[subgroup_uniform_control_flow]] {{ u = 1; }}"
    );
    expect_inconclusive(&compile("comp", &flow), "", "SPV_KHR_subgroup_uniform_control_flow");
}

#[test]
fn a_lost_initialization_or_mode_and_a_fault_behind_an_address_differ() -> Result<()> {
    let bench = bench();
    bench.add_pair(
        "initialization",
        &compute("float s = 0; f[i] += s + 1;"),
        &compute("float s; f[i] += s + 1;"),
    )?;
    let linked = |factor| {
        let block = "layout(buffer_reference) buffer Words { uint at[]; }; layout(push_constant) uniform P { Words from, to; };";
        let code =
            format!("void main() {{ uint i = gl_GlobalInvocationID.x; to.at[i] = from.at[i] * {factor}; }}");
        compile("comp", &format!("#extension GL_EXT_buffer_reference : require\n{block} {code}"))
    };
    bench.add_pair("addresses", &linked(2), &linked(3))?;
    let colour = |mode| {
        compile("frag", &format!("{mode} layout(location = 0) out vec4 c; void main() {{ c = vec4(1); }}"))
    };
    bench.add_pair("mode", &colour("layout(early_fragment_tests) in;"), &colour(""))?;
    std::fs::write(bench.path("file"), "")?;
    let rows = bench.verify("before after --save file/pictures")?.1;
    assert!(rows.len() == 3 && rows.iter().all(|row| row["verdict"] == "differs"), "{rows:#?}");
    assert!(rows[0]["warning"].is_string(), "{rows:#?}");
    bench.expect_same("before")
}

#[test]
fn naga_gets_demotes_logical_copies_and_specialization_in_forms_that_it_knows() -> Result<()> {
    let bench = bench();
    let build = |limit| {
        let declarations = "struct S { vec2 a; float b[2]; }; layout(binding = 0) uniform U { S s; }; layout(location = 0) out vec4 c;";
        let code = format!(
            "void main() {{ S t = s; if (gl_FragCoord.x > {limit}) discard; c = vec4(t.a, t.b[1], K * 2 + 1); }}"
        );
        compile("frag", &format!("layout(constant_id = 0) const int K = 3; {declarations} {code}"))
    };
    bench.add_pair("a", &build(9), &build(11))?;
    assert_eq!(bench.verify("before after --via-naga")?.0, 1);
    bench.expect_same("before --via-naga")
}

#[test]
fn naga_gets_arrays_and_inverses_with_their_values() -> Result<()> {
    let bench = bench();
    let head = "layout(push_constant) uniform P { float pad; vec4 k[2]; mat4 m; }; layout(location = 1) in vec4 v[2];";
    let pairs = [
        ("frag", "layout(location = 0) out vec4 c;", ["c = v[0];", "c = v[1];"], 1),
        ("frag", "layout(location = 0) out vec4 c;", ["c = k[0];", "c = k[1];"], 1),
        ("vert", "layout(location = 0) out mat2 c;", ["c = mat2(v[0]);", "c = mat2(v[0].xyww);"], 1),
        (
            "vert",
            "layout(location = 0) out vec4 c;",
            ["c = inverse(m) * (m * v[0]) + 9;", "c = v[0] + 9;"],
            0,
        ),
    ];
    for (stage, output, codes, exit_code) in pairs {
        let position = if stage == "vert" { "gl_Position = v[1];" } else { "" };
        let [a, b] =
            codes.map(|code| compile(stage, &format!("{head} {output} void main() {{ {code} {position} }}")));
        bench.add_pair("a", &a, &b)?;
        let (code, rows) = bench.verify("before after --via-naga")?;
        assert_eq!(code, exit_code, "{rows:?}");
    }
    Ok(())
}

#[test]
fn a_missing_adapter_is_inconclusive() -> Result<()> {
    let bench = bench();
    bench.add("a.spv", &compute("u[i] = i;"))?;
    let output = bench.command("verify a.spv")?.args(["--adapter", "no-such-name"]).output()?;
    assert!(
        output.status.code() == Some(3) && String::from_utf8(output.stdout)?.contains("there is no adapter")
    );
    Ok(())
}

#[test]
fn a_hung_shader_times_out_and_the_batch_goes_on() -> Result<()> {
    let bench = bench();
    let endless = "for (uint a = 0; a < 60000; a++) for (uint b = 0; b < 60000; b++) for (uint c = 0; c < 60000; c++) u[i] = u[i] * 3 + c;";
    bench.add("in/a.spv", &compute(&format!("for (uint n = 0; n < 60000; n++) {endless}")))?;
    bench.add("in/b.spv", &compute("u[i] = i;"))?;
    let (code, rows) = bench.verify("in -j 1 --timeout 8")?;
    assert!(
        code == 3 && rows[1]["verdict"] == "same" && rows[0]["reason"].to_string().contains("timed out"),
        "{rows:?}"
    );
    Ok(())
}

#[test]
fn unreadable_input_exits_with_2() -> Result<()> {
    let bench = bench();
    bench.add("good.spv", &compute("u[i] = i;"))?;
    bench.add("cut.spv", &compute("u[i] = i;")[..40])?;
    for arguments in ["cut.spv", "good.spv cut.spv", "good.spv gone.spv"] {
        assert_eq!(bench.verify(arguments)?.0, 2, "{arguments}");
    }
    Ok(())
}

#[test]
fn a_difference_can_be_repeated_and_pictured() -> Result<()> {
    let bench = bench();
    bench.add_pair("a", &compute("f[i] *= 2.0;"), &compute("f[i] *= i == 5 ? 2.001 : 2.0;"))?;
    let (code, rows) = bench.verify("before after --save pictures")?;
    assert!(code == 1 && rows[0]["difference"]["element"] == "f[5] (byte 532)", "{rows:?}");
    let repeat =
        rows[0]["repeat_command"].as_str().and_then(|it| it.strip_prefix("wavewise verify ")).unwrap();
    assert_eq!(bench.verify(repeat)?.1[0]["difference"], rows[0]["difference"]);
    for side in ["before", "after", "difference"] {
        let picture =
            std::fs::read(bench.path(&format!("pictures/a.spv.main.Data-set-0-binding-0.{side}.png")))?;
        assert!(picture.starts_with(b"\x89PNG"));
    }
    bench.expect_same("before after --tolerance 0.001")
}

#[test]
fn an_uninitialized_value_is_left_out_but_hides_nothing_else() -> Result<()> {
    let bench = bench();
    let original = compute("uint x; if (i < 100) x = 9; u[i] = x;");
    bench.add_pair("fair", &original, &compute("u[i] = 9;"))?;
    bench.add_pair("wrong", &original, &compute("u[i] = 8;"))?;
    let rows = bench.verify("before after")?.1;
    assert!(rows[0]["verdict"] == "same" && rows[0]["undefined_elements"] != 0, "{rows:?}");
    assert_eq!(rows[1]["difference"]["count"], 100);
    Ok(())
}

#[test]
fn every_kind_of_planted_fault_is_caught() -> Result<()> {
    let bench = bench();
    let original = compute("if (i % 3 == 0) u[i] = subgroupBallot(true).x; f[i] = 2.0 - f[i];");
    let original = wavewise::optimize(&original, &Default::default())?.words;
    for fault in Fault::ALL {
        bench.add_pair(
            &format!("{fault:?}"),
            &original,
            &faults::plant(&original, fault, &mut fastrand::Rng::with_seed(1)).unwrap(),
        )?;
    }
    let rows = bench.verify("before after")?.1;
    assert!(
        rows.len() == Fault::ALL.len() && rows.iter().all(|row| row["verdict"] == "differs"),
        "{rows:#?}"
    );
    Ok(())
}

#[test]
fn verifying_while_optimizing_writes_nothing_that_differs() -> Result<()> {
    let bench = bench();
    bench.add("in/safe.spv", &compute("u[i] = i;"))?;
    bench.add("in/idle.spv", &compute(""))?;
    bench.add("risky.spv", &compute("u[i] = floatBitsToUint(f[i] * 3.3 * 7.7 / 1.9);"))?;
    assert_eq!(bench.command("--verify in -o out")?.output()?.status.code(), Some(3));
    assert!(bench.path("out/safe.spv").exists() && bench.path("out/idle.spv").exists());
    let output = bench.command("--verify --fast-math risky.spv -o out")?.output()?;
    assert!(
        output.status.code() == Some(1)
            && String::from_utf8(output.stderr)?
                .contains("repeat with: wavewise verify risky.spv --fast-math")
    );
    assert!(!bench.path("out/risky.spv").exists());
    Ok(())
}

#[test]
fn bisecting_names_the_pass() -> Result<()> {
    let bench = bench();
    bench.add("risky.spv", &compute("u[i] = floatBitsToUint(f[i] * 3.3 * 7.7 / 1.9);"))?;
    let (code, rows) = bench.verify("risky.spv --fast-math --bisect")?;
    assert!(code == 1 && rows[0]["first_differing_pass"] == "simplify-float", "{rows:?}");
    Ok(())
}

#[test]
fn one_workgroup_is_all_that_runs_when_asked() -> Result<()> {
    let bench = bench();
    bench.add_pair("a", &compute("u[i] = i;"), &compute("u[i] = i % 16;"))?;
    assert_eq!(bench.verify("before after")?.0, 1);
    bench.expect_same("before after --one-workgroup")
}
