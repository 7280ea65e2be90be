//! Holds the source to the order of its parts, and the passes to views and the editor.

use regex::Regex;
use wavewise_testkit::source::{self, Source};

/// Each part may use only those before it.
#[rustfmt::skip]
const ORDER: [&str; 22] = [
    "escape", "error", "specialization", "options", "remark", "binary", "output", "check", "ir", "load", "emit",
    "analysis", "rules", "passes", "pipeline", "guard", "prepared", "link", "report", "verify", "cli", "main",
];

/// What judges an output shares no code with what makes it.
const JUDGES: [&str; 2] = ["check", "verify"];

/// The lines that are neither comments nor tests, each with its place.
fn code(file: &Source) -> impl Iterator<Item = (String, &str)> {
    let is_test = file.name.contains("tests") || file.name.contains("safe_defaults");
    let before_tests = file.text.split("#[cfg(test)]\nmod tests {").next().filter(|_| !is_test);
    let lines = (1..).zip(before_tests.unwrap_or_default().lines());
    lines
        .filter(|it| !it.1.trim_start().starts_with("//"))
        .map(|(number, line)| (format!("{}:{number}", file.name), line))
}

fn part_of(file: &Source) -> &str {
    file.name.split(['/', '\\', '.']).next().unwrap_or_default()
}

#[test]
fn each_part_uses_only_those_before_it() {
    let (paths, mut faults) = (Regex::new(r"crate::(\w+|\{[^}]*)").unwrap(), Vec::new());
    let rank = |part: &str| ORDER.iter().position(|&it| it == part);
    for file in source::find("src").unwrap().iter().filter(|it| part_of(it) != "lib") {
        let own = rank(part_of(file)).unwrap_or_else(|| panic!("{} has no place in the order", file.name));
        let last = if JUDGES.contains(&part_of(file)) { rank("binary").unwrap() } else { own };
        for (place, line) in code(file) {
            let named = paths
                .captures_iter(line)
                .flat_map(|it| it.get(1).unwrap().as_str().split(['{', ',', ' ', ':']));
            let wrong = named.filter(|part| rank(part).is_some_and(|it| it > last && it != own));
            faults.extend(wrong.map(|part| format!("{place} uses {part}")));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn no_pass_reads_raw_storage_or_keeps_a_list_of_opcodes() {
    let raw = r"\bOp::|\bGlslOp\b|\bFlags\b|\.arg\(|\.literals\(|\b(module|edit|ir)\[|regions\[\d\]|\.forward\(|resolve_args";
    let forbidden = Regex::new(&format!(r"{raw}|Opcode::\w+ (\||\.\.)|Opcode::\*")).unwrap();
    let files = source::find("src").unwrap();
    // The table of rules is the one place that names many opcodes.
    let passes = files
        .iter()
        .filter(|it| ["passes", "rules"].contains(&part_of(it)) && !it.name.ends_with("table.rs"));
    let lines: Vec<_> = passes.flat_map(code).collect();
    let faults: Vec<_> = lines.iter().filter(|it| forbidden.is_match(it.1)).collect();
    assert!(lines.len() > 1000 && faults.is_empty(), "{faults:#?}");
}
