//! Tests the divergence analysis against a device, on any modules.
//!
//! Runs each module with a vote after every value that wavewise calls uniform.

use anyhow::{Result, ensure};
use clap::Parser;
use wavewise_gpu_tests::{Bench, ModuleArgs, votes};
use wavewise_testkit::tools;

fn main() -> Result<()> {
    let args = ModuleArgs::parse();
    let (bench, mut counts) = (Bench::new(args.program.canonicalize()?)?, Vec::new());
    for path in &args.modules {
        let words = tools::read_words(path)?;
        match votes::instrument(&words, &votes::uniform_values(&words)?) {
            Ok(([plain, voting], count)) => {
                bench.add_pair(&format!("{:06}", counts.len()), &plain, &voting)?;
                counts.push((path, count));
            }
            Err(reason) => println!("{}: not instrumented: {reason}", path.display()),
        }
    }
    let (mut modules, mut values, mut violations) = (0, 0, 0);
    for (row, (path, count)) in bench.verify("before after")?.1.iter().zip(counts) {
        if row["verdict"] == "differs" {
            println!("{}: {}", path.display(), row["difference"]);
            violations += 1;
        } else if row["verdict"] == "same" {
            (modules, values) = (modules + 1, values + count);
        }
    }
    println!(
        "{values} values in {modules} of {} modules were put to the vote; {violations} modules differ",
        args.modules.len()
    );
    ensure!(violations == 0, "the analysis is wrong");
    Ok(())
}
