//! Runs each shader in `tests/files/` and checks the output against the lines in its comments.
//! `CONTRIBUTING.md` describes them.

use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use libtest_mimic::{Arguments, Trial};
use regex::Regex;
use wavewise::Pass;
use wavewise_testkit::source::{self, Source};
use wavewise_testkit::{reflection, tools};

/// How the flags start that ask for a change which reflection can see.
const CHANGING_FLAGS: [&str; 5] = ["--strip-", "--trim-", "--specialize", "--set-default", "--freeze"];

fn main() -> Result<()> {
    let sources = source::find("tests/files")?;
    // Linking needs several modules, so `link.rs` tests it.
    let passes = Pass::ALL.iter().filter(|&&pass| pass != Pass::LinkVaryings);
    let mut trials: Vec<Trial> = passes.map(|&pass| coverage(pass, &sources)).collect();
    trials.extend(sources.into_iter().map(|source| {
        Trial::test(source.name.clone(), move || run(&source).map_err(|error| format!("{error:#}").into()))
    }));
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn coverage(pass: Pass, sources: &[Source]) -> Trial {
    let is_missing = |key: &&str| !sources.iter().any(|source| source.words(key).contains(&pass.name()));
    let missing = ["fires", "declines"].into_iter().find(is_missing);
    Trial::test(format!("coverage of {pass}"), move || {
        missing.map_or(Ok(()), |key| Err(format!("no file test says `{key}: {pass}`").into()))
    })
}

fn run(source: &Source) -> Result<()> {
    let input = source.compile()?;
    if source.words("flags").contains(&"--legalize-hlsl") {
        return legalize(source, &input);
    }
    tools::validate(&input, source.env()).context("the input is invalid")?;
    let Optimized { words, mut listing, passes } = optimize(source, &input, &source.words("flags"))?;
    listing.extend(analyze(source, &input)?);
    check(source, &listing).with_context(|| format!("{}\n", listing.join("\n")))?;
    let with_flags = |more: &[&str]| optimize(source, &input, &[&source.words("flags"), more].concat());
    for pass in source.words("fires") {
        let without = with_flags(&["--disable", pass])?.listing;
        ensure!(check(source, &without).is_err(), "the checks hold without `{pass}` too");
    }
    for pass in source.words("declines") {
        let has_acted = passes.get(pass).is_some() || with_flags(&["--disable", pass])?.words != words;
        ensure!(!has_acted, "`{pass}` has acted:\n{}", listing.join("\n"));
    }
    with_flags(&["-Os", "--strip-debug", "--trim-interface", "--trim-capabilities"])
        .context("in the smallest build")?;
    with_flags(&["--canonicalize-ids"]).context("with canonical ids")?;
    let asks_for_change =
        source.words("flags").iter().any(|flag| CHANGING_FLAGS.iter().any(|it| flag.starts_with(it)));
    reflection::compare(&input, &if asks_for_change { optimize(source, &input, &[])?.words } else { words })
}

/// The input must need it, and plain `-O` must say so or make it valid too.
fn legalize(source: &Source, input: &[u32]) -> Result<()> {
    ensure!(tools::validate(input, source.env()).is_err(), "the input is valid");
    if let Err(error) = optimize(source, input, &[]) {
        ensure!(error.to_string().contains("--legalize-hlsl"), error);
    }
    let all: Vec<&str> = Pass::ALL.iter().map(|it| it.name()).collect();
    let with_flags = |more: &[&str]| optimize(source, input, &[&source.words("flags"), more].concat());
    let [Optimized { words, listing, .. }, bare] =
        [with_flags(&[])?, with_flags(&["--disable", &all.join(",")])?];
    check(source, &listing).with_context(|| format!("{}\n", listing.join("\n")))?;
    with_flags(&["-Os", "--strip-debug", "--trim-interface", "--canonicalize-ids"])?;
    // The executor cannot run an interpolation of a value, and sees each critical section.
    let is_runnable = source.words("run").is_empty() && !source.text.contains("EvaluateAttribute");
    let original = if is_runnable { input } else { &bare.words };
    let row = wavewise::testing::compare([original, &words], &Default::default(), 0..2, 1e-4, u32::MAX);
    ensure!(row["verdict"] == "same", "{row}");
    Ok(())
}

struct Optimized {
    words: Vec<u32>,
    /// The instructions, each after the constructs around it: `loop if | OpStore ...`.
    /// What `--remarks` says follows, each line after `> `.
    listing: Vec<String>,
    /// How often each pass applied.
    passes: serde_json::Value,
}

/// Fails unless the output is valid.
fn optimize(source: &Source, input: &[u32], flags: &[&str]) -> Result<Optimized> {
    let report = tempfile::NamedTempFile::new()?.into_temp_path();
    let file = tempfile::NamedTempFile::new()?.into_temp_path();
    tools::write_words(&file, input)?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_wavewise"));
    command.args(["--check-ir", "--no-pass-through", "--remarks", "--report"]).arg(&report).args(flags);
    let done = command.arg(&file).arg("-o").arg(&file).output()?;
    ensure!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
    let output = tools::read_words(&file)?;
    let listing = with_nesting(&tools::disassemble(&output)?);
    tools::validate(&output, source.env()).with_context(|| listing.join("\n"))?;
    let mut report: serde_json::Value = serde_json::from_slice(&std::fs::read(&report)?)?;
    let passes = report["modules"][0]["passes"].take();
    ensure!(passes.is_object(), "the report counts no passes");
    Ok(Optimized { words: output, listing: listing.into_iter().chain(quote(&done.stderr)).collect(), passes })
}

fn quote(said: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(said).lines().map(|line| format!("> {line}")).collect()
}

/// Checks the `uniform` and `divergent` lines, and returns what `wavewise analyze` prints.
fn analyze(source: &Source, input: &[u32]) -> Result<Vec<String>> {
    let file = tempfile::NamedTempFile::new()?.into_temp_path();
    tools::write_words(&file, input)?;
    let run = |more_flags: &[&str]| -> Result<Vec<u8>> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wavewise"));
        let done =
            command.arg("analyze").args(source.words("analyze")).args(more_flags).arg(&file).output()?;
        ensure!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
        Ok(done.stdout)
    };
    let report: serde_json::Value = serde_json::from_slice(&run(&["--json"])?)?;
    let values = report["modules"][0]["analysis"]["values"].as_array().context("no values")?;
    for (key, is_divergent) in [("uniform", false), ("divergent", true)] {
        for name in source.words(key) {
            let found: Vec<_> = values.iter().filter(|value| value["name"] == name).collect();
            ensure!(!found.is_empty(), "no value is stored to `{name}`");
            ensure!(
                found.iter().all(|value| value["is_divergent"] == is_divergent),
                "`{name}` is not {key}: {found:?}"
            );
        }
    }
    Ok(if source.directives().any(|(key, _)| key == "analyze") { quote(&run(&[])?) } else { Vec::new() })
}

/// wavewise writes a construct's blocks between its header and its merge.
fn with_nesting(disassembly: &str) -> Vec<String> {
    let mut open: Vec<(&str, &str)> = Vec::new();
    let mut listing: Vec<String> = Vec::new();
    let mut block_start = 0;
    // Embedded source text would repeat the check lines.
    for line in disassembly.lines().filter(|line| !line.starts_with("// ")) {
        let words: Vec<&str> = line.split_whitespace().collect();
        match words[..] {
            [label, "=", "OpLabel"] => {
                open.pop_if(|(_, merge)| *merge == label);
                block_start = listing.len();
            }
            ["OpLoopMerge", merge, ..] => {
                listing[block_start..]
                    .iter_mut()
                    .for_each(|earlier| *earlier = earlier.replacen("| ", "loop | ", 1));
                open.push(("loop ", merge));
            }
            _ => {}
        }
        listing.push(format!("{}| {line}", open.iter().map(|(kind, _)| *kind).collect::<String>()));
        if let ["OpSelectionMerge", merge, ..] = words[..] {
            open.push(("if ", merge));
        }
    }
    listing
}

fn check(source: &Source, listing: &[String]) -> Result<()> {
    // Only a pattern that starts with `>` sees what the program said.
    let matcher = |pattern: &str| {
        let wants_speech = pattern.starts_with('>');
        Regex::new(pattern)
            .map(|regex| move |line: &String| line.starts_with('>') == wants_speech && regex.is_match(line))
    };
    let count =
        |pattern: &str| matcher(pattern).map(|matches| listing.iter().filter(|line| matches(line)).count());
    let (mut rest, mut has_checks) = (listing.iter(), false);
    for (key, value) in source.directives() {
        match key {
            "check" => {
                ensure!(rest.any(matcher(value)?), "no later line matches `{value}`");
            }
            "not" => ensure!(count(value)? == 0, "a line matches `{value}`"),
            "count" => {
                let (wanted, pattern) =
                    value.split_once(' ').context("`count` takes a number and a pattern")?;
                ensure!(
                    count(pattern)? == wanted.parse::<usize>()?,
                    "{} lines match `{pattern}`, not {wanted}",
                    count(pattern)?
                );
            }
            "uniform" | "divergent" => {}
            "analyze" | "flags" | "env" | "compile" | "fires" | "declines" | "run" | "debug" => continue,
            _ => bail!("`{key}` is not a directive"),
        }
        has_checks = true;
    }
    ensure!(has_checks, "the file checks nothing");
    Ok(())
}
