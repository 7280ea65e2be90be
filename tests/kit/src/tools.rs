//! The Khronos tools. A missing one fails the test that needs it.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub const DEFAULT_ENV: &str = "vulkan1.3";

fn run(command: &mut Command) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command.output().with_context(|| format!("cannot run {name}; tests/run installs it"))?;
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    ensure!(output.status.success(), "{name} failed:\n{stdout}{stderr}");
    Ok(stdout)
}

pub fn read_words(path: &Path) -> Result<Vec<u32>> {
    Ok(bytemuck::pod_collect_to_vec(&fs::read(path).with_context(|| path.display().to_string())?))
}

pub fn write_words(path: &Path, words: &[u32]) -> Result<()> {
    Ok(fs::write(path, bytemuck::cast_slice(words))?)
}

/// Compiles GLSL or HLSL, or assembles a `.spvasm` file.
pub fn compile_file(path: &Path, env: &str, flags: &[&str]) -> Result<Vec<u32>> {
    let folder = tempfile::tempdir()?;
    let output = folder.path().join("out.spv");
    let compiler = if path.extension().is_some_and(|it| it == "spvasm") { "spirv-as" } else { "glslang" };
    run(Command::new(compiler).args(["--target-env", env]).args(flags).arg(path).arg("-o").arg(&output))?;
    read_words(&output)
}

/// `extension` names the stage, or is `spvasm`.
pub fn compile(extension: &str, text: &str, flags: &[&str]) -> Result<Vec<u32>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("shader").with_extension(extension);
    fs::write(&path, text)?;
    compile_file(&path, DEFAULT_ENV, flags)
}

fn run_on(words: &[u32], command: &mut Command) -> Result<String> {
    let file = tempfile::NamedTempFile::new()?;
    write_words(file.path(), words)?;
    run(command.arg(file.path()))
}

pub fn validate(words: &[u32], env: &str) -> Result<()> {
    run_on(words, Command::new("spirv-val").args(["--scalar-block-layout", "--target-env", env])).map(drop)
}

pub fn validate_all<'a>(modules: impl Iterator<Item = &'a [u32]>) -> Result<()> {
    let folder = tempfile::tempdir()?;
    modules
        .enumerate()
        .try_for_each(|(number, words)| write_words(&folder.path().join(format!("{number}.spv")), words))?;
    run(Command::new("spirv-val").args(["--target-env", DEFAULT_ENV]).arg(folder.path())).map(drop)
}

pub(crate) fn disassemble_with_numbers(words: &[u32]) -> Result<String> {
    run_on(words, Command::new("spirv-dis").args(["--no-color", "--no-indent", "--no-header", "--raw-id"]))
}

pub fn disassemble(words: &[u32]) -> Result<String> {
    run_on(words, Command::new("spirv-dis").args(["--no-color", "--no-indent"]))
}
