//! The null device and wildcards.

use crate::scratch::{EXAMPLE, Scratch};

const NULL_DEVICES: &[&str] =
    if cfg!(windows) { &["/dev/null", "NUL", "nul", "nul:", r"\\.\NUL"] } else { &["/dev/null"] };

#[test]
fn the_null_device_takes_any_number_of_modules() {
    let scratch = Scratch::with(&[("x/a.spv", EXAMPLE), ("y/a.spv", EXAMPLE), ("bad.spv", b"text")]);
    for null in NULL_DEVICES {
        scratch.run(&format!("x/a.spv -o {null}")).expect_code(0);
        scratch.run(&format!("bad.spv -o {null}")).expect_code(1);
        let stderr = scratch.run(&format!("x y -o {null} --report {null}")).expect_code(0).stderr;
        assert!(stderr.contains("2 modules optimized"), "{stderr}");
    }
    assert_eq!(scratch.list("."), ["bad.spv", "x/a.spv", "y/a.spv"]);
}

#[cfg(unix)]
#[test]
fn what_is_special_on_windows_is_an_ordinary_name_elsewhere() {
    let scratch = Scratch::with(&[("*.spv", EXAMPLE), ("a.spv", b"text")]);
    scratch.run("*.spv -o NUL").expect_code(0);
    assert!(scratch.read("NUL") == scratch.run("*.spv -o /dev/stdout").expect_code(0).stdout);
}

#[cfg(windows)]
mod wildcards {
    use super::*;

    fn with_modules() -> Scratch {
        Scratch::with(&[
            ("dir/a.spv", EXAMPLE),
            ("dir/Bb.SPV", EXAMPLE),
            ("dir/notes.txt", b"text"),
            ("dir/[old]/c.spv", EXAMPLE),
            ("list.rsp", br"dir\*.spv"),
        ])
    }

    #[test]
    fn a_pattern_stands_for_its_matches() {
        for (pattern, outputs) in [
            (r"dir\*.spv", &["Bb.SPV", "a.spv"][..]),
            ("DIR/?.spv", &["a.spv"]),
            (r"dir\[old]\*.spv", &["c.spv"]),
            (r"d*\**\*.spv", &["Bb.SPV", "a.spv", "c.spv"]),
            ("@list.rsp", &["Bb.SPV", "a.spv"]),
            ("@*.rsp", &["Bb.SPV", "a.spv"]),
        ] {
            let scratch = with_modules();
            scratch.run(&format!("{pattern} -o out")).expect_code(0);
            assert_eq!(scratch.list("out"), outputs, "{pattern}");
        }
        let scratch = with_modules();
        scratch.run_words(&[scratch.path(r"dir\*.spv").to_str().unwrap(), "-o", "out"]).expect_code(0);
        assert_eq!(scratch.list("out"), ["Bb.SPV", "a.spv"]);
    }

    #[test]
    fn a_pattern_without_a_match_fails_alone() {
        let scratch = with_modules();
        let stderr = scratch.run(r"dir\z*.spv dir\a.spv -o out").expect_code(1).stderr;
        assert!(stderr.contains(r"dir\z*.spv: no file matches it"), "{stderr}");
        assert_eq!(scratch.list("out"), ["a.spv"]);
    }

    #[test]
    fn every_command_takes_patterns() {
        let scratch = with_modules();
        scratch.run(r"dir\*.spv -o out").expect_code(0);
        assert_eq!(scratch.run(r"analyze dir\*.spv").expect_code(0).text().matches("branches").count(), 2);
        for operands in [r"dir\*.spv out", r"dir out\*.spv", r"dir\*.spv out\*.spv"] {
            let said = scratch.run(&format!("stats {operands}")).expect_code(0).text();
            assert!(said.contains("2 helped"), "{said}");
        }
    }
}
