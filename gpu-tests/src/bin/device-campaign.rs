//! Runs generated programs on a device, before and after optimizing.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use wavewise_gpu_tests::{Bench, generated};

#[derive(Parser)]
struct Args {
    /// The wavewise command
    program: PathBuf,
    first_seed: u64,
    count: u64,
    #[arg(long, default_value_t = 8)]
    subgroup_size: u32,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut bench = Bench::new(args.program.canonicalize()?)?;
    bench.subgroup_size = args.subgroup_size;
    generated::add_programs(&bench, args.first_seed..args.first_seed + args.count)?;
    let rows = bench.verify("before after --seeds 1")?.1;
    rows.iter()
        .filter(|row| row["verdict"] != "same")
        .for_each(|row| println!("{}: {} {}", row["original"], row["reason"], row["difference"]));
    let [same, differing] =
        ["same", "differs"].map(|verdict| rows.iter().filter(|row| row["verdict"] == verdict).count());
    println!("{same} same, {differing} differ, {} inconclusive", rows.len() - same - differing);
    ensure!(differing == 0, "some programs differ");
    Ok(())
}
