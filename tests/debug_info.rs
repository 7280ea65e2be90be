//! Debug information stays valid and useful, and changes no code.

use anyhow::{Context, Result};
use wavewise::Options;
use wavewise_testkit::{source, tools};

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

#[test]
fn the_code_is_the_same_with_and_without_it() -> Result<()> {
    let mut options = Options::default();
    options.check_ir = true;
    for source in [source::find("shaders")?, source::find("tests/files")?]
        .into_iter()
        .flatten()
        .filter(|it| !it.name.ends_with(".spvasm") && !it.name.ends_with(".hlsl"))
    {
        let optimized = |flags: &[&str]| -> Result<Vec<String>> {
            let output =
                wavewise::optimize(&tools::compile_file(&source.path, source.env(), flags)?, &options)?.words;
            tools::validate(&output, source.env())?;
            code(&output)
        };
        let plain = optimized(&[])?;
        for flag in ["-g", "-gVS"] {
            assert_eq!(
                optimized(&[flag]).with_context(|| source.name.clone())?,
                plain,
                "{} with {flag}",
                source.name
            );
        }
    }
    Ok(())
}
