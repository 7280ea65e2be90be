//! Runs `wavewise verify` for the device tests.
//!
//! It uses the lavapipe that `tests/run` installs, unless `WAVEWISE_TEST_ADAPTER` names another adapter.

pub mod faults;
pub mod generated;
pub mod votes;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use wavewise_testkit::{source, tools};

/// Measures a wavewise command on modules.
#[derive(clap::Parser)]
pub struct ModuleArgs {
    /// The wavewise command
    pub program: PathBuf,
    pub modules: Vec<PathBuf>,
}

/// A folder of modules, and how to verify them.
pub struct Bench {
    program: PathBuf,
    folder: tempfile::TempDir,
    /// Only lavapipe obeys it.
    pub subgroup_size: u32,
}

impl Bench {
    pub fn new(program: impl Into<PathBuf>) -> Result<Self> {
        Ok(Self { program: program.into(), folder: tempfile::tempdir()?, subgroup_size: 8 })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn add(&self, name: &str, words: &[u32]) -> Result<()> {
        std::fs::create_dir_all(self.path(name).parent().context("a module needs a name")?)?;
        tools::write_words(&self.path(name), words)
    }

    /// Puts the two under one name in the folders `before` and `after`.
    pub fn add_pair(&self, name: &str, before: &[u32], after: &[u32]) -> Result<()> {
        self.add(&format!("before/{name}.spv"), before)?;
        self.add(&format!("after/{name}.spv"), after)
    }

    /// The program, with the folder as its working directory.
    pub fn command(&self, arguments: &str) -> Result<Command> {
        let mut command = Command::new(&self.program);
        command.args(arguments.split_whitespace()).current_dir(self.folder.path());
        if arguments.contains("--backend cpu") {
            return Ok(command);
        }
        let tools = source::root().join(".tools");
        command.env("VK_ADD_LAYER_PATH", tools.join("share/vulkan/explicit_layer.d"));
        if let Some(adapter) = std::env::var_os("WAVEWISE_TEST_ADAPTER") {
            command.arg("--adapter").arg(adapter);
            return Ok(command);
        }
        command
            .env("VK_DRIVER_FILES", lavapipe(&tools)?)
            .env("LD_LIBRARY_PATH", tools.join("lib"))
            .arg("--backend=vulkan");
        // Cached code is reused across subgroup sizes.
        command
            .env("LP_NATIVE_VECTOR_WIDTH", (self.subgroup_size * 32).to_string())
            .env("MESA_SHADER_CACHE_DISABLE", "true");
        // Workgroups then run in one order, so a test that passes once always does.
        command.env("LP_NUM_THREADS", "0");
        // With AVX-512, LLVM aborts on some valid shaders at a subgroup size of 4.
        command.env("GALLIUM_OVERRIDE_CPU_CAPS", "avx");
        Ok(command)
    }

    /// The exit code and the JSON rows of `wavewise verify`.
    pub fn verify(&self, arguments: &str) -> Result<(i32, Vec<Value>)> {
        let output = self.command(&format!("verify --json {arguments}"))?.output()?;
        // A failing test then shows what the driver said.
        eprint!("{}", String::from_utf8_lossy(&output.stderr));
        let report: Value = serde_json::from_slice(&output.stdout).context("verify gave no report")?;
        Ok((
            output.status.code().context("verify was killed")?,
            report["modules"].as_array().context("no modules")?.clone(),
        ))
    }

    /// Fails unless every pair is conclusively the same.
    pub fn expect_same(&self, arguments: &str) -> Result<()> {
        let (code, rows) = self.verify(arguments)?;
        let faults: Vec<String> =
            rows.iter().filter(|row| row["verdict"] != "same").map(Value::to_string).collect();
        ensure!(code == 0, "with subgroups of {}:\n{}", self.subgroup_size, faults.join("\n"));
        Ok(())
    }
}

fn lavapipe(tools: &Path) -> Result<PathBuf> {
    let manifests = std::fs::read_dir(tools.join("share/vulkan/icd.d"))
        .context("lavapipe is missing; tests/run installs it")?;
    Ok(manifests.into_iter().next().context("lavapipe has no manifest")??.path())
}
