//! Runs a range of seeds.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result};
use wavewise_testkit::tools;

use crate::program::Program;
use crate::{generate, judge, lower, shrink};

/// spirv-val takes longer to start than to check a module, so it gets many at once.
const BATCH: usize = 200;

#[derive(Default)]
pub struct Tally {
    pub programs: usize,
    pub outputs: usize,
    /// In how many outputs each pass applied.
    pub passes: BTreeMap<&'static str, usize>,
    pub failures: Vec<(u64, String)>,
}

fn is_rejection(error: &anyhow::Error) -> bool {
    error.to_string() == judge::ORIGINAL_FAILS
}

/// Everything that is checked of one module.
pub fn check_fully(words: &[u32], seed: u64) -> Result<()> {
    tools::validate(words, tools::DEFAULT_ENV).context(judge::ORIGINAL_FAILS)?;
    let outputs = judge::check(words, &judge::input(seed), &judge::configurations(seed))?;
    outputs.iter().try_for_each(|output| tools::validate(&output.words, tools::DEFAULT_ENV))
}

/// The smallest program found that fails as the seed's does.
pub fn shrunk(seed: u64) -> Program {
    let program = generate::program(seed);
    let runs_wrong = |program: &Program| {
        judge::check(&lower::lower(program), &judge::input(seed), &judge::configurations(seed))
            .is_err_and(|it| !is_rejection(&it))
    };
    if runs_wrong(&program) {
        return shrink::shrink(program, runs_wrong);
    }
    shrink::shrink(program, |program| {
        check_fully(&lower::lower(program), seed).is_err_and(|it| !is_rejection(&it))
    })
}

/// Stops after the first batch that has a failure.
pub fn run(seeds: Range<u64>) -> Result<Tally> {
    let mut tally = Tally::default();
    for batch in seeds.collect::<Vec<_>>().chunks(BATCH) {
        let mut modules = Vec::new();
        for &seed in batch {
            match judge::check(
                &lower::lower(&generate::program(seed)),
                &judge::input(seed),
                &judge::configurations(seed),
            ) {
                Ok(outputs) => {
                    tally.programs += 1;
                    outputs
                        .iter()
                        .flat_map(|output| &output.changes)
                        .for_each(|(pass, _)| *tally.passes.entry(pass.name()).or_default() += 1);
                    modules.extend(outputs.into_iter().map(|output| (seed, output.words)));
                }
                Err(error) => tally.failures.push((seed, format!("{error:#}"))),
            }
        }
        tally.outputs += modules.len();
        if tools::validate_all(modules.iter().map(|module| &module.1[..])).is_err() {
            let faults = modules.iter().filter_map(|(seed, words)| {
                Some((*seed, tools::validate(words, tools::DEFAULT_ENV).err()?.to_string()))
            });
            tally.failures.extend(faults);
        }
        if !tally.failures.is_empty() {
            break;
        }
    }
    Ok(tally)
}
