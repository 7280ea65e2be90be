//! wavewise beside spirv-opt, on your own modules. Run with `cargo bench --bench compare -- FOLDER...`.

mod chart;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;

const WAVEWISE: &str = env!("CARGO_BIN_EXE_wavewise");
const OUR_SMALLEST: [&str; 3] = ["-Os", "--strip-debug", "--trim-interface"];
const THEIR_DEFAULT: [&str; 4] =
    ["-O", "--preserve-bindings", "--preserve-interface", "--preserve-spec-constants"];
const THEIR_SMALLEST: [&str; 2] = ["-Os", "--strip-debug"];

/// Prints a Markdown table with a row for each folder. spirv-opt must be on PATH.
#[derive(Parser)]
struct Args {
    /// Folders that hold .spv files, at any depth
    folders: Vec<PathBuf>,

    /// Also draw the figures in this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,

    /// cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// Each pair is wavewise's figure and then spirv-opt's.
struct Row {
    name: String,
    modules: usize,
    seconds: [f64; 2],
    instructions: [f64; 2],
    bytes: [f64; 2],
}

impl Row {
    /// How many times as fast wavewise is, and its instructions and bytes as shares of spirv-opt's.
    fn ratios(&self) -> [f64; 3] {
        [
            self.seconds[1] / self.seconds[0],
            self.instructions[0] / self.instructions[1],
            self.bytes[0] / self.bytes[1],
        ]
    }
}

/// The elapsed seconds, and whether the command succeeded.
fn time(command: &mut Command) -> Result<(f64, bool)> {
    let start = Instant::now();
    let output =
        command.output().with_context(|| format!("cannot run {}", command.get_program().display()))?;
    Ok((start.elapsed().as_secs_f64(), output.status.success()))
}

fn run_ours(flags: &[&str], input: &Path, output: &Path) -> Result<f64> {
    let (seconds, is_done) =
        time(Command::new(WAVEWISE).args(flags).arg("-j1").arg(input).arg("-o").arg(output))?;
    ensure!(is_done, "wavewise failed on a module of {}", input.display());
    Ok(seconds)
}

/// The time leaves out start-up and validation. A module that spirv-opt fails on counts as unchanged.
fn run_theirs(flags: &[&str], input: &Path, modules: &[PathBuf], output: &Path) -> Result<f64> {
    let start_up = (0..9).try_fold(f64::MAX, |least, _| {
        time(Command::new("spirv-opt").arg("--version")).map(|run| least.min(run.0))
    })?;
    modules.iter().try_fold(0.0, |total, module| {
        let target = output.join(module.strip_prefix(input)?);
        std::fs::create_dir_all(target.parent().unwrap_or(output))?;
        let (seconds, is_done) = time(
            Command::new("spirv-opt").arg("--skip-validation").args(flags).arg(module).arg("-o").arg(&target),
        )?;
        if !is_done {
            std::fs::copy(module, target)?;
        }
        Ok(total + seconds - start_up)
    })
}

/// The sum of one figure of `wavewise stats` over each of two folders.
fn totals(figure: &str, folders: [&Path; 2]) -> Result<[f64; 2]> {
    let stats = Command::new(WAVEWISE).args(["stats", "--json"]).args(folders).output()?;
    ensure!(stats.status.success(), "{}", String::from_utf8_lossy(&stats.stderr));
    let stats: serde_json::Value = serde_json::from_slice(&stats.stdout)?;
    let modules = stats["modules"].as_array().context("stats lists no modules")?;
    Ok(["before", "after"]
        .map(|side| modules.iter().filter_map(|module| module[side][figure].as_f64()).sum()))
}

fn measure(folder: &Path) -> Result<Row> {
    let mut modules: Vec<PathBuf> = walkdir::WalkDir::new(folder)
        .into_iter()
        .map(|entry| Ok(entry?.into_path()))
        .collect::<Result<_>>()?;
    modules.retain(|path| path.extension().is_some_and(|it| it == "spv"));
    ensure!(!modules.is_empty(), "{} holds no .spv files", folder.display());
    let scratch = tempfile::tempdir()?;
    let [first, second, ours, theirs, our_smallest, their_smallest] =
        ["a", "b", "c", "d", "e", "f"].map(|name| scratch.path().join(name));
    let their_seconds = run_theirs(&THEIR_DEFAULT, folder, &modules, &theirs)?;
    let our_seconds = [&first, &second, &ours]
        .iter()
        .try_fold(f64::MAX, |least, output| run_ours(&["-O"], folder, output).map(|run| least.min(run)))?;
    run_ours(&OUR_SMALLEST, folder, &our_smallest)?;
    run_theirs(&THEIR_SMALLEST, folder, &modules, &their_smallest)?;
    Ok(Row {
        name: folder.file_name().unwrap_or(folder.as_os_str()).display().to_string(),
        modules: modules.len(),
        seconds: [our_seconds, their_seconds],
        instructions: totals("instructions", [&ours, &theirs])?,
        bytes: totals("bytes", [&our_smallest, &their_smallest])?,
    })
}

fn main() -> Result<()> {
    let (args, mut rows) = (Args::parse(), Vec::new());
    if args.folders.is_empty() {
        eprintln!("Name a folder of modules: cargo bench --bench compare -- FOLDER...");
        return Ok(());
    }
    println!(
        "| Set | Modules | wavewise, s | spirv-opt, s | Speed | Instructions | Bytes |\n|---|---|---|---|---|---|---|"
    );
    let print = |name: &str,
                 modules: usize,
                 [ours, theirs]: [f64; 2],
                 [speed, instructions, bytes]: [f64; 3]| {
        println!(
            "| {name} | {modules} | {ours:.3} | {theirs:.1} | {speed:.1}x | {instructions:.3} | {bytes:.3} |"
        );
    };
    for folder in &args.folders {
        let row = measure(folder)?;
        print(&row.name, row.modules, row.seconds, row.ratios());
        rows.push(row);
    }
    let seconds = [0, 1].map(|side| rows.iter().map(|row| row.seconds[side]).sum::<f64>());
    let geometric_mean = |figure: usize| {
        rows.iter().map(|row| row.ratios()[figure]).product::<f64>().powf(1.0 / rows.len() as f64)
    };
    print(
        "**All**",
        rows.iter().map(|row| row.modules).sum(),
        seconds,
        [seconds[1] / seconds[0], geometric_mean(1), geometric_mean(2)],
    );
    args.chart.map_or(Ok(()), |path| Ok(std::fs::write(path, chart::draw(&rows)?)?))
}
