//! What an asset pipeline relies on: spirv-opt's flags, response files, the cache and reports.

use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::Value;
use wavewise_testkit::tools;

use crate::scratch::{EXAMPLE, Scratch, with_unknown_opcode};

fn output_of(scratch: &Scratch, flags: &str) -> String {
    scratch.run(&format!("{flags} a.spv -o out.spv")).expect_code(0);
    let words = tools::read_words(&scratch.path("out.spv")).unwrap();
    tools::validate(&words, "vulkan1.0").unwrap();
    tools::disassemble(&words).unwrap()
}

#[test]
fn common_spirv_opt_lines_work() {
    let scratch = Scratch::with(&[
        ("a.spv", EXAMPLE),
        ("passes.cfg", b"# Release\r\n-O\r\n--strip-debug  # small\r\n"),
    ]);
    let usual =
        "-O --target-env=vulkan1.1 --skip-validation --scalar-block-layout --preserve-bindings --compact-ids";
    assert_eq!(output_of(&scratch, usual), output_of(&scratch, ""));
    assert_eq!(
        output_of(&scratch, "-Oconfig=passes.cfg --target-env spv1.3"),
        output_of(&scratch, "--strip-debug")
    );
    assert!(
        output_of(&scratch, "--merge-blocks --eliminate-dead-code-aggressive").contains("OpFunctionCall")
    );
    assert!(!output_of(&scratch, "--inline-entry-points-exhaustive").contains("OpFunctionCall"));
    assert!(output_of(&scratch, "--set-spec-const-default-value 0:false").contains("OpSpecConstantFalse"));
    assert_eq!(
        output_of(&scratch, "--set-spec-const-default-value=0:0 --freeze-spec-const"),
        output_of(&scratch, "--specialize USE_BLOOM=false")
    );
}

#[test]
fn a_flag_without_a_counterpart_is_refused_by_name() {
    let scratch = Scratch::with(&[("a.spv", EXAMPLE)]);
    for flag in [
        "-O3",
        "--merge-return=1",
        "--graphics-robust-access",
        "--target-env=opencl2.0",
        "--preserve-bindings --trim-interface",
    ] {
        let stderr = scratch.run(&format!("{flag} a.spv -o b.spv")).expect_code(2).stderr;
        assert!(stderr.contains(flag.split(['=', ' ']).next().unwrap()), "{stderr}");
    }
    assert!(scratch.run("--trim-interface=all a.spv -o b.spv").expect_code(2).stderr.contains("members"));
    let said = scratch.run("--relax-float-ops -O2 --struct-packing=a:b a.spv -o b.spv").expect_code(2).stderr;
    assert!(["precision", "only -O", "offsets"].iter().all(|it| said.contains(it)), "{said}");
    scratch.write("new.spv", &[&EXAMPLE[..5], &[5], &EXAMPLE[6..]].concat());
    assert!(
        scratch.run("--target-env=vulkan1.1 new.spv -o b.spv").expect_code(1).stderr.contains("SPIR-V 1.5")
    );
}

#[test]
fn every_flag_in_spirv_opt_lines_of_help_is_documented_and_taken_or_refused_with_a_reason() {
    let scratch = Scratch::with(&[("a.spv", EXAMPLE)]);
    let help =
        String::from_utf8(std::process::Command::new("spirv-opt").arg("--help").output().unwrap().stdout)
            .unwrap();
    let flags: Vec<&str> =
        help.lines().filter_map(|line| line.strip_prefix("  --")?.split([' ', '=', '[']).next()).collect();
    assert!(flags.len() > 80);
    for flag in flags.into_iter().filter(|&it| it != "version") {
        assert!(
            include_str!("../../docs/spirv-opt.md").contains(&format!("`--{flag}")),
            "{flag} is not in the docs"
        );
        let value = match flag {
            "target-env" => "=vulkan1.3",
            "set-spec-const-default-value" => "=0:1",
            "max-id-bound" | "scalar-replacement" | "loop-fission" => "=100",
            _ => "",
        };
        let said = scratch.run(&format!("-O -O --{flag}{value} a.spv -o b.spv")).stderr;
        assert!(said.contains("1 module optimized") || said.contains("since it changes"), "{flag}: {said}");
    }
}

#[test]
fn other_extensions_quiet_runs_and_read_only_outputs() {
    let scratch = Scratch::with(&[
        ("in/a.spv", EXAMPLE),
        ("in/b.CSO", EXAMPLE),
        ("in/c.bin", EXAMPLE),
        ("out/c.bin", b"old"),
    ]);
    let mut permissions = fs::metadata(scratch.path("out/c.bin")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(scratch.path("out/c.bin"), permissions).unwrap();
    let run = || scratch.run("--quiet --extension cso,.bin in -o out").expect_code(0).stderr;
    let said = run();
    assert!(said.lines().count() == 1 && said.contains("c.bin is read-only"), "{said}");
    assert!(run().is_empty() && scratch.list("out") == ["b.CSO", "c.bin"]);
    assert!(scratch.run("stats --extension bin in out").expect_code(0).text().contains("modules: 1"));
}

#[test]
fn a_specialization_that_fits_nothing_is_reported() {
    let scratch =
        Scratch::with(&[("in/a.spv", EXAMPLE), ("in/b.spv", EXAMPLE), ("new.spv", &with_unknown_opcode())]);
    assert!(
        scratch
            .run("--specialize FOG=1 in/a.spv -o c.spv")
            .expect_code(1)
            .stderr
            .contains("no specialization constant for FOG=1")
    );
    assert!(scratch.run("--specialize 0=7 in/a.spv -o c.spv").expect_code(1).stderr.contains("a boolean"));
    assert!(
        scratch.run("--specialize FOG=1 in -o out").expect_code(0).stderr.contains("warning: no module has")
    );
    scratch.run("--specialize 0=1 new.spv -o c.spv").expect_code(1);
    scratch.run("--specialize FOG in -o out").expect_code(2);
}

#[test]
fn response_files_work_as_windows_writes_them() {
    let text = "\u{feff}--strip-debug\r\n\"my shaders/a b.spv\"\r\nbob's.spv -o \"out dir\"\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        let scratch =
            Scratch::with(&[("my shaders/a b.spv", EXAMPLE), ("bob's.spv", EXAMPLE), ("list.rsp", bytes)]);
        scratch.run("@list.rsp").expect_code(0);
        assert_eq!(scratch.list("out dir"), ["a b.spv", "bob's.spv"]);
    }
    let scratch = Scratch::with(&[("loop.rsp", b"@loop.rsp"), ("open.rsp", b"-O\n\"a.spv")]);
    for (argument, cause) in
        [("@loop.rsp", "includes itself"), ("@open.rsp", "line 2"), ("@gone.rsp", "gone.rsp")]
    {
        assert!(scratch.run(argument).expect_code(2).stderr.contains(cause));
    }
}

fn report(scratch: &Scratch, flags: &str, code: i32) -> Vec<Value> {
    scratch.run(&format!("{flags} --report r.json in -o out")).expect_code(code);
    let report: Value = serde_json::from_slice(&scratch.read("r.json")).unwrap();
    assert_eq!(report["version"], 1);
    report["modules"].as_array().unwrap().clone()
}

#[test]
fn the_cache_hits_only_for_the_same_input_and_options_and_survives_damage() {
    let scratch = Scratch::with(&[("in/a.spv", EXAMPLE)]);
    let run = |flags: &str| {
        (report(&scratch, &format!("--cache c {flags}"), 0).remove(0), scratch.read("out/a.spv"))
    };
    let ((first, bytes), (second, again)) = (run(""), run(""));
    assert!(
        first["status"] == "optimized"
            && second["status"] == "cached"
            && bytes == again
            && first["passes"] == second["passes"]
    );
    let entry = format!("c/{}", scratch.list("c")[0]);
    let whole = scratch.read(&entry);
    for damaged in [&whole[..10], &whole[..whole.len() - 4], &[&whole[..200], b"x", &whole[201..]].concat()] {
        scratch.write(&entry, damaged);
        let (row, output) = run("");
        assert!(row["status"] == "optimized" && output == bytes && scratch.read(&entry) == whole);
    }
    assert_eq!(run("--strip-debug").0["status"], "optimized");
    scratch.write("in/a.spv", &bytes);
    assert_eq!(run("").0["status"], "optimized");
    assert!(scratch.run("--cache r.json in -o out").expect_code(0).stderr.contains("not cached"));
}

#[test]
fn an_output_that_would_not_change_is_not_rewritten() {
    let scratch = Scratch::with(&[("a.spv", EXAMPLE)]);
    scratch.run("a.spv -o b.spv").expect_code(0);
    let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 30);
    fs::File::options().write(true).open(scratch.path("b.spv")).unwrap().set_modified(long_ago).unwrap();
    for (flags, is_untouched) in [("", true), ("--strip-debug", false)] {
        scratch.run(&format!("{flags} a.spv -o b.spv")).expect_code(0);
        assert_eq!(
            fs::metadata(scratch.path("b.spv")).unwrap().modified().unwrap() == long_ago,
            is_untouched
        );
    }
}

#[test]
fn the_report_and_the_statistics_agree() {
    let scratch =
        Scratch::with(&[("in/a.spv", EXAMPLE), ("in/b.spv", &with_unknown_opcode()), ("in/c.spv", b"text")]);
    let rows = report(&scratch, "", 1);
    assert!(rows[0]["before"]["bytes"] == EXAMPLE.len() && rows[0]["passes"]["inline"] == 2, "{rows:?}");
    assert!(
        rows[1]["status"] == "copied" && rows[1]["warnings"][0].is_string() && rows[2]["error"].is_string(),
        "{rows:?}"
    );
    assert!(rows[0]["hash"].is_string() && rows[0]["hash"] != rows[1]["hash"] && rows[2]["hash"].is_null());
    let stats: Value =
        serde_json::from_slice(&scratch.run("stats --json in out").expect_code(1).stdout).unwrap();
    // The second module is the first with one more word.
    assert!(
        (1..EXAMPLE.len() as u64 / 2).contains(&stats["compressed"]["before"].as_u64().unwrap()),
        "{stats}"
    );
    let said = scratch.run("stats in out").expect_code(1).text();
    let change = format!("{} -> {}", rows[0]["before"]["instructions"], rows[0]["after"]["instructions"]);
    assert!(said.contains("1 helped, 0 hurt, 1 unchanged") && said.contains(&change), "{said}");
    assert!(scratch.run("stats out/a.spv in/a.spv").expect_code(0).text().contains("most hurt"));
}

#[test]
fn help_has_examples_and_completions_have_flags() {
    let scratch = Scratch::with(&[]);
    assert!(scratch.run("--help").expect_code(0).text().contains("Examples:"));
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(
            scratch.run(&format!("completions {shell}")).expect_code(0).text().contains("trim-interface")
        );
    }
}
