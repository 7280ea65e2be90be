//! Measures the share of planted faults that `wavewise verify` catches.
//!
//! Plants one fault of each kind in the optimized form of each module, where no dead code is left.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use wavewise_gpu_tests::faults::{self, Fault};
use wavewise_gpu_tests::{Bench, ModuleArgs};
use wavewise_testkit::tools;

#[derive(Parser)]
struct Args {
    /// Use `--backend cpu`
    #[arg(long)]
    executor: bool,
    /// Copy each pair whose fault was missed into this folder
    #[arg(long)]
    keep: Option<PathBuf>,
    #[command(flatten)]
    modules: ModuleArgs,
}

fn main() -> Result<()> {
    let Args { executor, keep, modules: args } = Args::parse();
    let bench = Bench::new(args.program.canonicalize()?)?;
    for (number, path) in (0..).zip(&args.modules) {
        let optimized = wavewise::optimize(&tools::read_words(path)?, &Default::default())?.words;
        let stage = rspirv::dr::load_words(&optimized)
            .ok()
            .and_then(|it| Some(it.entry_points.first()?.operands[0].unwrap_execution_model()));
        for (fault, stage) in Fault::ALL.into_iter().filter_map(|fault| Some((fault, stage?))) {
            let mut rng = fastrand::Rng::with_seed(number);
            let mut attempts =
                std::iter::repeat_with(|| faults::plant(&optimized, fault, &mut rng)).take(4).flatten();
            if let Some(faulty) = attempts.find(|faulty| tools::validate(faulty, tools::DEFAULT_ENV).is_ok())
            {
                bench.add_pair(&format!("{number}+{fault:?}+{stage:?}+"), &optimized, &faulty)?;
            }
        }
    }
    // By kind of fault and by stage: how many were caught, missed and inconclusive.
    let mut counts = BTreeMap::<String, [usize; 3]>::new();
    for row in
        bench.verify(if executor { "before after --backend cpu" } else { "before after --timeout 10" })?.1
    {
        let name: Vec<&str> = row["original"].as_str().context("a row has no name")?.split('+').collect();
        let column = ["differs", "same"].iter().position(|&it| row["verdict"] == it).unwrap_or(2);
        if let Some(folder) = keep.as_ref().filter(|_| row["verdict"] == "same") {
            let module = args.modules[name[0].rsplit(['/', '\\']).next().unwrap_or("").parse::<usize>()?]
                .file_stem()
                .context("a module has no name")?;
            for side in ["original", "optimized"] {
                let from = bench.path(row[side].as_str().context("a row has no name")?);
                std::fs::copy(from, folder.join(format!("{}.{}.{side}.spv", module.display(), name[1])))?;
            }
        }
        for group in [format!("fault {}", name[1]), format!("stage {}", name[2]), "total".into()] {
            counts.entry(group).or_default()[column] += 1;
        }
    }
    for (group, [caught, missed, inconclusive]) in counts {
        let share = 100.0 * caught as f64 / (caught + missed) as f64;
        println!(
            "{group}: {caught} of {} caught ({share:.1}%), and {inconclusive} inconclusive",
            caught + missed
        );
    }
    Ok(())
}
