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
