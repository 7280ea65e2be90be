//! Measures the share of planted faults that `wavewise verify` catches.
//!
//! Plants one fault of each kind in the optimized form of each module, where no dead code is left.

use anyhow::Result;
use clap::Parser;
use wavewise_gpu_tests::faults::{self, Fault};
use wavewise_gpu_tests::{Bench, ModuleArgs};
use wavewise_testkit::tools;

fn main() -> Result<()> {
    let args = ModuleArgs::parse();
    let (mut all_caught, mut all_judged) = (0, 0);
    for fault in Fault::ALL {
        let (bench, mut planted) = (Bench::new(args.program.canonicalize()?)?, 0);
        for (number, path) in (0..).zip(&args.modules) {
            let optimized = wavewise::optimize(&tools::read_words(path)?, &Default::default())?.words;
            let mut rng = fastrand::Rng::with_seed(number);
            let attempts =
                std::iter::repeat_with(|| faults::plant(&optimized, fault, &mut rng)).take(4).flatten();
            if let Some(faulty) =
                attempts.into_iter().find(|faulty| tools::validate(faulty, tools::DEFAULT_ENV).is_ok())
            {
                bench.add_pair(&number.to_string(), &optimized, &faulty)?;
                planted += 1;
            }
        }
        let rows = if planted > 0 { bench.verify("before after --timeout 10")?.1 } else { Vec::new() };
        let [caught, missed] =
            ["differs", "same"].map(|verdict| rows.iter().filter(|row| row["verdict"] == verdict).count());
        println!("{fault:?}: {caught} caught, {missed} missed, {} inconclusive", planted - caught - missed);
        (all_caught, all_judged) = (all_caught + caught, all_judged + caught + missed);
    }
    println!(
        "{all_caught} of {all_judged} conclusive verdicts caught the fault ({:.1}%)",
        100.0 * all_caught as f64 / all_judged as f64
    );
    Ok(())
}
