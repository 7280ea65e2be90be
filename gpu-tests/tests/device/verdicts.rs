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
    let original = compute("uint x; if (i < 4) x = 9; u[i] = x;");
    bench.add_pair("fair", &original, &compute("u[i] = 9;"))?;
    bench.add_pair("wrong", &original, &compute("u[i] = 8;"))?;
    let rows = bench.verify("before after")?.1;
    assert!(rows[0]["verdict"] == "same" && rows[0]["undefined_elements"] != 0, "{rows:?}");
    assert_eq!(rows[1]["difference"]["count"], 4);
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
