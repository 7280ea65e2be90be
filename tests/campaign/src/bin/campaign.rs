//! Runs random programs through wavewise and its executor.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use wavewise_campaign::campaign::{self, Generator};
use wavewise_campaign::lower;
use wavewise_testkit::tools;

/// Optimizes each program in several ways, validates each output, and compares it with the original.
#[derive(Parser)]
struct Args {
    first_seed: u64,
    count: u64,
    #[arg(long, default_value = "deep")]
    generator: Generator,
    /// Write the first failure here. A deep one is shrunk, and can serve as a regression test
    #[arg(long)]
    keep: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let tally = campaign::run(args.generator, args.first_seed..args.first_seed + args.count)?;
    println!(
        "{} programs, {} without a verdict, {} distinct outputs",
        tally.programs, tally.without_verdict, tally.outputs
    );
    println!("outputs in which each pass applied: {:?}", tally.passes);
    tally.failures.iter().for_each(|(seed, why)| println!("seed {seed}: {why}"));
    if let (Some(folder), Some(&(seed, _))) = (&args.keep, tally.failures.first()) {
        let modules = match args.generator {
            Generator::Deep => vec![lower::lower(&campaign::shrunk(seed))],
            other => other.modules(seed),
        };
        for (position, words) in modules.iter().enumerate() {
            let (minor, listing) = (words[1] >> 8 & 0xff, tools::disassemble(words)?);
            let name = if modules.len() == 1 {
                format!("{seed}.spvasm")
            } else {
                format!("{seed}-{position}.spvasm")
            };
            std::fs::write(folder.join(name), format!("; seed: {seed}\n; env: spv1.{minor}\n{listing}"))?;
        }
    }
    ensure!(tally.failures.is_empty(), "{} failures", tally.failures.len());
    Ok(())
}
