//! Optimizing files and folders.

use crate::scratch::{EXAMPLE, Scratch, with_unknown_opcode};
use wavewise::Pass;

#[test]
fn a_file_becomes_smaller_with_one_summary_line() {
    let scratch = Scratch::with(&[("a.spv", EXAMPLE)]);
    let stderr = scratch.run("a.spv -o new/b.spv").expect_code(0).stderr;
    assert!(scratch.read("new/b.spv").len() < EXAMPLE.len());
    assert!(stderr.starts_with("wavewise: 1 module optimized") && stderr.lines().count() == 1, "{stderr}");
}

#[test]
fn the_default_is_o_and_streams_work() {
    let scratch = Scratch::with(&[("a.spv", EXAMPLE)]);
    scratch.run("-O a.spv -o b.spv").expect_code(0);
    assert_eq!(scratch.run_with_input("- -o -", EXAMPLE).expect_code(0).stdout, scratch.read("b.spv"));
}

#[test]
fn a_folder_is_mirrored_and_other_files_are_left_out() {
    let scratch =
        Scratch::with(&[("in/a.spv", EXAMPLE), ("in/deep/b.SPV", EXAMPLE), ("in/notes.txt", b"text")]);
    scratch.run("-Os in -o out").expect_code(0);
    assert_eq!(scratch.list("out"), ["a.spv", "deep/b.SPV"]);
}

#[test]
fn an_output_folder_inside_the_input_is_not_read_again() {
    let scratch = Scratch::with(&[("in/a.spv", EXAMPLE)]);
    scratch.run("in -o in/out").expect_code(0);
    scratch.run("in -o in/out").expect_code(0);
    assert_eq!(scratch.list("in"), ["a.spv", "out/a.spv"]);
}

#[test]
fn in_place_leaves_nothing_else_behind() {
    let scratch = Scratch::with(&[("in/a.spv", EXAMPLE)]);
    scratch.run("in -o in").expect_code(0);
    assert!(scratch.read("in/a.spv").len() < EXAMPLE.len());
    assert_eq!(scratch.list("in"), ["a.spv"]);
}

#[test]
fn the_thread_count_changes_no_byte() {
    let names: Vec<String> = (0..20).map(|number| format!("in/{number}.spv")).collect();
    let scratch = Scratch::with(&names.iter().map(|name| (&name[..], EXAMPLE)).collect::<Vec<_>>());
    scratch.run("-j 1 in/0.spv -o one.spv").expect_code(0);
    scratch.run("-j 4 in -o out/in").expect_code(0);
    assert!(names.iter().all(|name| scratch.read(&format!("out/{name}")) == scratch.read("one.spv")));
}

#[test]
fn a_malformed_file_fails_alone_and_keeps_its_old_output() {
    let scratch =
        Scratch::with(&[("in/bad.spv", &EXAMPLE[..32]), ("in/good.spv", EXAMPLE), ("out/bad.spv", b"old")]);
    let stderr = scratch.run("in -o out").expect_code(1).stderr;
    assert!(stderr.contains("bad.spv: malformed at word 7: the input ends"), "{stderr}");
    assert_eq!(scratch.read("out/bad.spv"), b"old");
    assert_eq!(scratch.list("out"), ["bad.spv", "good.spv"]);
}

#[test]
fn a_missing_input_fails() {
    let stderr = Scratch::with(&[]).run("gone.spv -o b.spv").expect_code(1).stderr;
    assert!(stderr.contains("gone.spv: cannot read it"), "{stderr}");
}

#[test]
fn a_newer_module_is_copied_unless_that_is_forbidden() {
    let scratch = Scratch::with(&[("a.spv", &with_unknown_opcode())]);
    let stderr = scratch.run("a.spv -o b.spv").expect_code(0).stderr;
    assert!(
        stderr.contains("warning: a.spv: copied unchanged") && stderr.contains("opcode 60000"),
        "{stderr}"
    );
    assert_eq!(scratch.read("b.spv"), with_unknown_opcode());
    scratch.run("--no-pass-through a.spv -o c.spv").expect_code(1);
    assert_eq!(scratch.list("."), ["a.spv", "b.spv"]);
}

#[test]
fn wrong_usage_exits_with_2_and_writes_nothing() {
    let scratch = Scratch::with(&[("x/a.spv", EXAMPLE), ("y/a.spv", EXAMPLE)]);
    for line in [
        "",
        "x",
        "x -o -",
        "x -o y/a.spv",
        "x y -o out",
        "- x -o out",
        "-j 0 x -o out",
        "--disable nothing x -o out",
    ] {
        scratch.run(line).expect_code(2);
    }
    assert_eq!(scratch.list("."), ["x/a.spv", "y/a.spv"]);
}

#[test]
fn every_listed_pass_can_be_disabled() {
    let scratch = Scratch::with(&[("a.spv", EXAMPLE)]);
    let listed = scratch.run("--list-passes").expect_code(0).text();
    let names: Vec<&str> = listed.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(names.len(), Pass::ALL.len());
    let ir = scratch.run(&format!("--print-ir --disable {} a.spv", names.join(","))).expect_code(0).text();
    assert!(ir.contains("FunctionCall"), "{ir}");
    assert!(!scratch.run("--print-ir a.spv").expect_code(0).text().contains("FunctionCall"));
}

#[test]
fn the_ir_is_printed_after_the_passes_that_are_named() {
    let scratch = Scratch::with(&[("a.spv", EXAMPLE)]);
    let steps = |flags: &str| {
        let text = scratch.run(&format!("{flags} a.spv -o b.spv")).expect_code(0).text();
        let mut steps: Vec<_> =
            text.lines().filter_map(|it| it.strip_prefix("; after ")).map(str::to_owned).collect();
        steps.sort();
        steps.dedup();
        steps
    };
    assert_eq!(steps("--print-after sink --print-after fold"), ["simplify", "sink"]);
    let printed_run = scratch.read("b.spv");
    assert!(steps("").is_empty() && scratch.read("b.spv") == printed_run);
    assert!(
        ["load", "promote", "conform", "dead-globals"]
            .iter()
            .all(|it| steps("--print-after all").contains(&it.to_string()))
    );
    scratch.run("--print-after nothing a.spv").expect_code(2);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_survive_a_write() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};
    let scratch = Scratch::with(&[("a.spv", EXAMPLE)]);
    fs::set_permissions(scratch.path("a.spv"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("a.spv", scratch.path("link.spv")).unwrap();
    scratch.run("link.spv -o link.spv").expect_code(0);
    assert!(scratch.path("link.spv").is_symlink() && scratch.read("a.spv").len() < EXAMPLE.len());
    assert_eq!(fs::metadata(scratch.path("a.spv")).unwrap().permissions().mode() & 0o777, 0o640);
}

/// A limit on the size of files stands in for a full disk, and its signal for a kill in mid-write.
#[cfg(unix)]
#[test]
fn a_write_that_is_cut_short_leaves_the_old_output_whole() {
    for prelude in ["trap '' XFSZ;", ""] {
        let scratch = Scratch::with(&[("a.spv", EXAMPLE), ("b.spv", b"old")]);
        let script = format!("{prelude} ulimit -c 0; ulimit -f 1; exec \"$0\" a.spv -o b.spv");
        let mut command = std::process::Command::new("sh");
        let done = command
            .args(["-c", &script, env!("CARGO_BIN_EXE_wavewise")])
            .current_dir(scratch.path("."))
            .output()
            .unwrap();
        assert!(!done.status.success() && scratch.read("b.spv") == b"old", "{done:?}");
    }
}
