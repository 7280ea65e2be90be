//! `wavewise analyze`. The file tests cover what it finds.

use wavewise_testkit::tools;

use crate::scratch::{EXAMPLE, Scratch};

fn with_shaders() -> Scratch {
    let scratch = Scratch::with(&[("clean.spv", EXAMPLE), ("bad.spv", b"text")]);
    let faulty = "#version 450\nlayout(location = 0) in float x; layout(location = 0) out float y; void main() { if (x > 0) y = dFdx(x); }";
    let advised = "#version 450\nlayout(location = 0) out float y; void main() { y = gl_InstanceIndex; }";
    for (name, stage, text) in [("faulty.spv", "frag", faulty), ("advised.spv", "vert", advised)] {
        tools::write_words(&scratch.path(name), &tools::compile(stage, text, &[]).unwrap()).unwrap();
    }
    scratch
}

#[test]
fn only_a_warning_is_denied() {
    let scratch = with_shaders();
    assert!(scratch.run("analyze faulty.spv").expect_code(0).text().contains("warning:"));
    scratch.run("analyze --deny-warnings faulty.spv").expect_code(1);
    assert!(
        scratch
            .run("analyze --deny-warnings --vertex clean.spv advised.spv")
            .expect_code(0)
            .text()
            .contains("note:")
    );
    assert!(
        scratch.run("analyze bad.spv clean.spv").expect_code(1).text().contains("clean.spv: 1 of 2 branches")
    );
}

#[test]
fn the_drawing_colours_divergence() {
    let drawing = with_shaders().run("analyze --dot clean.spv").expect_code(0).text();
    assert!(
        drawing.starts_with("digraph") && drawing.contains("lightcoral") && drawing.contains("palegreen"),
        "{drawing}"
    );
}

#[test]
fn a_build_can_be_gated() {
    let scratch = with_shaders();
    let said =
        scratch.run("analyze --deny-warnings --allow divergent-derivative faulty.spv").expect_code(0).stderr;
    assert_eq!(said, "wavewise: 1 module analyzed, 0 warnings, 0 notes, 0 errors\n");
    assert!(scratch.run("analyze faulty.spv bad.spv").stderr.ends_with("1 warning, 0 notes, 1 error\n"));
    scratch.write("empty/notes.txt", b"");
    assert!(scratch.run("analyze empty").expect_code(1).stderr.contains("no .spv files"));
    let graph = "OpCapability Shader\nOpCapability GraphARM\nOpMemoryModel Logical GLSL450\nOpGraphEntryPointARM %1 \"main\"";
    tools::write_words(&scratch.path("graph.spv"), &tools::compile("spvasm", graph, &[]).unwrap()).unwrap();
    scratch.run("analyze --deny-warnings graph.spv").expect_code(0);
}

#[test]
fn sarif_has_each_lint_and_each_failure() {
    let scratch = with_shaders();
    scratch.write("my shaders/a#1.spv", &scratch.read("faulty.spv"));
    let run = scratch.run_words(&["analyze", "--sarif", "my shaders/a#1.spv", "bad.spv"]).expect_code(1);
    let log: serde_json::Value = serde_json::from_slice(&run.stdout).unwrap();
    let (result, invocation) = (&log["runs"][0]["results"][0], &log["runs"][0]["invocations"][0]);
    assert!(
        log["version"] == "2.1.0"
            && result["ruleId"] == "divergent-derivative"
            && result["level"] == "warning"
    );
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "my%20shaders/a%231.spv"
    );
    assert!(invocation["executionSuccessful"] == false && invocation.to_string().contains("bad.spv"));
}
