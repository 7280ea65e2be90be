//! Names and paths stay text wherever they are printed.

use serde_json::Value;

use crate::scratch::{EXAMPLE, Run, Scratch, renamed, with_unknown_opcode};

/// An escape sequence, a carriage return, a line break, an 8-bit control and a change of direction.
const NAME: &str = "\u{1b}[m\r\n\u{9b}\u{202e}";
const SHOWN_NAME: &str = r"\u{1b}[m\r\n\u{9b}\u{202e}";

/// Windows allows no character below the space in a file's name.
const STEM: &str = if cfg!(windows) { "\u{9b}\u{202e}" } else { NAME };
const SHOWN_STEM: &str = if cfg!(windows) { r"\u{9b}\u{202e}" } else { SHOWN_NAME };

#[track_caller]
fn expect_text(run: &Run, wanted: &str) {
    let said = run.text() + &run.stderr;
    let is_raw = |it: char| it != '\n' && it.is_control() || it == '\u{202e}';
    assert!(!said.contains(is_raw) && said.contains(wanted), "{said:?}");
}

#[test]
fn names_from_a_module_are_escaped() {
    let module = renamed(&renamed(EXAMPLE, "filmic(vf3;", NAME), "uv", "\u{1b}c");
    let scratch = Scratch::with(&[("a.spv", &module)]);
    expect_text(&scratch.run("--print-ir --disable inline a.spv").expect_code(0), r"\u{1b}");
    expect_text(&scratch.run("analyze a.spv").expect_code(0), r"`\u{1b}c`");
    expect_text(&scratch.run("analyze --json a.spv").expect_code(0), r"\u001bc");
}

#[test]
fn source_positions_are_escaped_in_lints_and_names_in_drawings() {
    let placeholder = "a-long-name-of-a-file.glsl";
    let source = format!(
        "#version 450
        #extension GL_GOOGLE_cpp_style_line_directive : require
        #line 1 \"{placeholder}\"
        layout(location = 0) in float x; layout(location = 0) out float y;
        void main() {{ y = fwidth(x); if (x > 1) discard; if (x > 0) y = dFdx(x); }}"
    );
    let words = wavewise_testkit::tools::compile(
        "frag",
        &source,
        &["-g", "--source-entrypoint", "main", "-e", placeholder],
    )
    .unwrap();
    let mut module = bytemuck::cast_slice(&words).to_vec();
    while module.windows(placeholder.len()).any(|it| it == placeholder.as_bytes()) {
        module = renamed(&module, placeholder, &format!("{NAME}\"&#27;"));
    }
    let scratch = Scratch::with(&[("a.spv", &module)]);
    expect_text(&scratch.run("analyze --lints-only a.spv").expect_code(0), SHOWN_NAME);
    let label = SHOWN_NAME.replace('\\', r"\\") + r#"\"&amp;#27;"#;
    expect_text(&scratch.run("analyze --dot a.spv").expect_code(0), &label);
}

#[test]
fn paths_are_escaped() {
    let [good, new, bad] = ["good", "new", "bad"].map(|folder| format!("{folder}/{STEM}.spv"));
    let scratch = Scratch::with(&[(&good, EXAMPLE), (&new, &with_unknown_opcode()), (&bad, b"text")]);
    scratch.run("good -o out").expect_code(0);
    for (line, code) in [
        ("new -o copied", 0),
        ("bad -o out", 1),
        ("good bad -o out", 2),
        ("good --print-ir", 0),
        ("analyze good", 0),
        ("analyze bad", 1),
        ("stats good out", 0),
        ("stats good bad", 1),
        #[cfg(feature = "verify")]
        ("verify bad", 2),
    ] {
        expect_text(&scratch.run(line).expect_code(code), SHOWN_STEM);
    }
}

#[test]
fn arguments_are_escaped() {
    let scratch = Scratch::with(&[("a.spv", EXAMPLE)]);
    for (prefix, suffix, code) in [
        ("--", "", 2),
        ("@", "", 2),
        ("--disable=", "", 2),
        ("--specialize=", "", 2),
        ("--specialize=", "=1", 1),
        ("--specialize=0=", "", 1),
        ("--set-default=", "=1", 0),
        ("--report=a.spv/", "", 1),
    ] {
        let run = scratch.run_words(&["a.spv", "-o", "b.spv", &format!("{prefix}{NAME}{suffix}")]);
        expect_text(&run.expect_code(code), SHOWN_NAME);
    }
}

#[test]
fn json_is_harmless_and_keeps_the_exact_name() {
    let name = format!("{STEM}\u{7f}.spv");
    let scratch = Scratch::with(&[(&name, EXAMPLE)]);
    for (arguments, field) in [
        (&[&name, "-o", "b.spv", "--report", "-"][..], "input"),
        (&["analyze", "--json", &name], "file"),
        (&["stats", "--json", &name, &name], "file"),
    ] {
        let run = scratch.run_words(arguments).expect_code(0);
        expect_text(&run, r"\u009b\u202e\u007f");
        assert_eq!(serde_json::from_slice::<Value>(&run.stdout).unwrap()["modules"][0][field], name);
    }
}
