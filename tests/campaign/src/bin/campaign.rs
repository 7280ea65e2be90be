//! Runs random programs through wavewise and the reference executor.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use wavewise_campaign::{campaign, lower};
use wavewise_testkit::tools;

/// Optimizes each program in four ways, validates each output, and compares it with the original.
#[derive(Parser)]
struct Args {
    first_seed: u64,
    count: u64,
    /// Shrink the first failure and write it here, as a regression test
    #[arg(long)]
    keep: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let tally = campaign::run(args.first_seed..args.first_seed + args.count)?;
    println!("{} programs, {} distinct outputs", tally.programs, tally.outputs);
    println!("outputs in which each pass applied: {:?}", tally.passes);
    tally.failures.iter().for_each(|(seed, why)| println!("seed {seed}: {why}"));
    if let (Some(folder), Some((seed, _))) = (&args.keep, tally.failures.first()) {
        let program = campaign::shrunk(*seed);
        let (env, listing) =
            (if program.is_old { "spv1.3" } else { "spv1.5" }, tools::disassemble(&lower::lower(&program))?);
        std::fs::write(
            folder.join(format!("{seed}.spvasm")),
            format!("; seed: {seed}\n; env: {env}\n{listing}"),
        )?;
    }
    ensure!(tally.failures.is_empty(), "{} failures", tally.failures.len());
    Ok(())
}
