//! No file that is written destroys another, however the two are spelled.

use crate::scratch::{EXAMPLE, Scratch, renamed};

/// The file system under the test decides whether the two are one name, and the command must agree.
#[track_caller]
fn expect_both_or_neither(first: &str, second: &str) {
    let other = renamed(EXAMPLE, "color", "tint");
    let inputs = [format!("k1/{first}"), format!("k2/{second}")];
    let scratch = Scratch::with(&[(&inputs[0], EXAMPLE), (&inputs[1], &other)]);
    let is_one_name = scratch.path(&format!("k1/{second}")).exists();
    scratch.write("old/notes.txt", b"text");
    for folder in ["new/deep", "old"] {
        let before = scratch.list(".");
        let run = scratch.run(&format!("k1 k2 -o {folder}"));
        if is_one_name {
            let stderr = run.expect_code(2).stderr;
            assert!(stderr.contains("k1") && stderr.contains("would both be written"), "{stderr}");
            assert_eq!(scratch.list("."), before);
            continue;
        }
        run.expect_code(0);
        assert_eq!(scratch.list(".").len(), before.len() + 2);
        for (input, name) in inputs.iter().zip([first, second]) {
            let alone = scratch.run(&format!("{input} -o -")).expect_code(0).stdout;
            assert!(scratch.read(&format!("{folder}/{name}")) == alone, "{name}");
        }
    }
}

#[test]
fn names_that_differ_by_case_lose_nothing() {
    expect_both_or_neither("x.spv", "X.spv");
    expect_both_or_neither("sky/x.spv", "Sky/x.SPV");
    expect_both_or_neither("ärger.spv", "Ärger.spv");
}

#[test]
fn names_that_only_some_systems_confuse_lose_nothing() {
    expect_both_or_neither("caf\u{e9}.spv", "cafe\u{301}.spv");
    expect_both_or_neither("maß.spv", "MASS.spv");
    expect_both_or_neither("sky/x.spv", "sky./x.spv");
}

#[test]
fn an_output_never_replaces_another_input() {
    let scratch = Scratch::with(&[("top/in/a.spv", EXAMPLE), ("top/in/in/a.spv", EXAMPLE)]);
    let stderr = scratch.run("top/in -o gone/../top").expect_code(2).stderr;
    assert!(stderr.contains("would be written over the input"), "{stderr}");
    assert!(scratch.list(".").len() == 2 && scratch.read("top/in/a.spv") == EXAMPLE);
}

#[test]
fn the_report_replaces_no_module() {
    let scratch = Scratch::with(&[("a.spv", EXAMPLE)]);
    let absolute = scratch.path("b.spv");
    for report in ["./a.spv", "gone/../b.spv", absolute.to_str().unwrap()] {
        let stderr = scratch.run_words(&["a.spv", "-o", "b.spv", "--report", report]).expect_code(2).stderr;
        assert!(stderr.contains("the report"), "{stderr}");
    }
    assert!(scratch.list(".") == ["a.spv"] && scratch.read("a.spv") == EXAMPLE);
}

#[test]
fn a_batch_may_replace_its_inputs_under_another_spelling() {
    let scratch = Scratch::with(&[("in/a.spv", EXAMPLE), ("in/b.spv", EXAMPLE)]);
    scratch.run("in -o ./in/../in").expect_code(0);
    assert!(scratch.list(".") == ["in/a.spv", "in/b.spv"] && scratch.read("in/b.spv").len() < EXAMPLE.len());
}

#[cfg(unix)]
#[test]
fn links_among_the_outputs_are_followed() {
    for (link, target) in [("out/b.spv", "a.spv"), ("out/sky", "."), ("out/sea", "sky")] {
        let scratch = Scratch::with(&[("out/notes.txt", b"text")]);
        for name in ["in/a.spv", "in/b.spv", "in/sea/a.spv", "in/sky/a.spv"] {
            scratch.write(name, EXAMPLE);
        }
        std::os::unix::fs::symlink(target, scratch.path(link)).unwrap();
        let stderr = scratch.run("in -o out").expect_code(2).stderr;
        assert!(stderr.contains("would both be written") && scratch.list("out").len() == 2, "{stderr}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_behind_a_folder_that_is_yet_to_be_made_is_followed() {
    let scratch = Scratch::with(&[("a/x.spv", EXAMPLE), ("b/y.spv", EXAMPLE), ("out/notes.txt", b"text")]);
    std::os::unix::fs::symlink("../b/y.spv", scratch.path("out/x.spv")).unwrap();
    scratch.run("-j1 b/y.spv a/x.spv -o new/../out").expect_code(2);
    assert!(scratch.read("b/y.spv") == EXAMPLE);
}

#[cfg(windows)]
#[test]
fn windows_spellings_of_one_file_are_recognized() {
    let scratch = Scratch::with(&[("a.spv", EXAMPLE)]);
    let verbatim = scratch.path("a.spv").canonicalize().unwrap();
    for report in ["A.SPV", "a.spv.", "a.spv ", "B.spv", verbatim.to_str().unwrap()] {
        let stderr = scratch.run_words(&["a.spv", "-o", "b.spv", "--report", report]).expect_code(2).stderr;
        assert!(stderr.contains("the report"), "{stderr}");
    }
    assert!(scratch.list(".") == ["a.spv"] && scratch.read("a.spv") == EXAMPLE);
}
