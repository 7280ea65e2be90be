//! Runs one pass on each shader in `tests/ir/`, and compares the IR with the text at the end of the file.
//! `CONTRIBUTING.md` describes them.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use libtest_mimic::{Arguments, Trial};
use wavewise::Pass;
use wavewise_testkit::source::{self, Source};
use wavewise_testkit::tools;

const MARK: &str = "//|";

fn main() -> Result<()> {
    let trial = |source: Source| {
        Trial::test(source.name.clone(), move || run(&source).map_err(|error| format!("{error:#}").into()))
    };
    libtest_mimic::run(&Arguments::from_args(), source::find("tests/ir")?.into_iter().map(trial).collect())
        .exit()
}

fn run(source: &Source) -> Result<()> {
    let (pass, _) = source.name.split_once('.').context("the file is named after its pass")?;
    let helpers = source.words("with");
    let found = ir_after(source, pass, &[&helpers[..], &[pass]].concat())?;
    ensure!(found != ir_after(source, "conform", &helpers)?, "`{pass}` has changed nothing");
    let (expected, shader): (Vec<&str>, Vec<&str>) = source.text.lines().partition(|it| it.starts_with(MARK));
    let found: Vec<String> =
        found.lines().map(|line| format!("{MARK} {line}").trim_end().to_owned()).collect();
    if std::env::var_os("WAVEWISE_RECORD").is_some() {
        std::fs::write(&source.path, format!("{}\n{}\n", shader.join("\n"), found.join("\n")))?;
    }
    ensure!(found == expected, "the IR is now:\n{}", found.join("\n"));
    Ok(())
}

/// The last text that is printed after `step`, when only these passes run.
fn ir_after(source: &Source, step: &str, passes: &[&str]) -> Result<String> {
    let file = tempfile::NamedTempFile::new()?.into_temp_path();
    tools::write_words(&file, &source.compile()?)?;
    let others: Vec<&str> = Pass::ALL.iter().map(|it| it.name()).filter(|it| !passes.contains(it)).collect();
    let mut command = Command::new(env!("CARGO_BIN_EXE_wavewise"));
    command
        .args(["--check-ir", "--disable", &others.join(","), "--print-after", step])
        .args(source.words("flags"));
    let done = command.arg(&file).arg("-o").arg(&file).output()?;
    ensure!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
    let printed = String::from_utf8(done.stdout)?;
    let (_, last) = printed.rsplit_once("; after ").with_context(|| format!("`{step}` has not run"))?;
    Ok(last.split_once('\n').unwrap_or_default().1.trim_end().to_owned())
}
