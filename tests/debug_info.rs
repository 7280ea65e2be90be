//! Debug information stays valid and useful, and changes no code.

use anyhow::Result;
use libtest_mimic::{Arguments, Trial};
use wavewise::Options;
use wavewise_testkit::source::{self, Source};
use wavewise_testkit::tools;

/// The opcodes in functions, without labels and debug instructions.
fn code(words: &[u32]) -> Result<Vec<String>> {
    let listing = tools::disassemble(words)?;
    let lines = listing
        .lines()
        .skip_while(|line| !line.contains("OpFunction "))
        .filter(|line| !line.contains(" Debug") && !line.contains("Line"));
    Ok(lines
        .filter_map(|line| line.split(' ').find(|word| word.starts_with("Op")))
        .map(str::to_owned)
        .collect())
}

fn check(source: &Source) -> Result<()> {
    let mut options = Options::default();
    (options.check_ir, options.pass_through) = (true, false);
    let stage: Vec<&str> = source.words("compile").into_iter().filter(|it| !it.starts_with("-g")).collect();
    let optimized = |flags: &[&str]| -> Result<Vec<String>> {
        let input = tools::compile_file(&source.path, source.env(), &[flags, &stage].concat())?;
        let output = wavewise::optimize(&input, &options)?.words;
        tools::validate(&output, source.env())?;
        code(&output)
    };
    let plain = optimized(&[])?;
    for flag in Some(source.words("debug")).filter(|it| !it.is_empty()).unwrap_or(vec!["-g", "-gVS"]) {
        assert_eq!(optimized(&[flag])?, plain, "with {flag}");
    }
    Ok(())
}

fn main() -> Result<()> {
    let sources = [source::find("shaders")?, source::find("tests/files")?].into_iter().flatten();
    let trials =
        sources.filter(|it| !it.name.ends_with(".spvasm") && !it.name.ends_with(".hlsl")).map(|source| {
            Trial::test(source.name.clone(), move || {
                check(&source).map_err(|error| format!("{error:#}").into())
            })
        });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit()
}
