//! Runs a range of seeds.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result};
use wavewise_testkit::tools;

use crate::program::Program;
use crate::{generate, judge, lower, pipelines, shrink, wide};

/// spirv-val takes longer to start than to check a module, so it gets many at once.
const BATCH: usize = 200;

#[derive(Default)]
pub struct Tally {
    pub programs: usize,
    pub outputs: usize,
    /// Programs that had undefined behaviour, or wrote nothing that is defined, on each input.
    pub without_verdict: usize,
    /// In how many outputs each pass applied.
    pub passes: BTreeMap<&'static str, usize>,
    pub failures: Vec<(u64, String)>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Generator {
    /// Nested control flow, exits, calls and lanes, on 32-bit integers
    Deep,
    /// Every type, kind of memory and stage, under random flags
    Wide,
    /// The stages of a pipeline, which are linked
    Pipelines,
    /// Short fragment shaders full of discards and atomics, under the wave-aware flags
    Waves,
}

impl Generator {
    pub fn modules(self, seed: u64) -> Vec<Vec<u32>> {
        match self {
            Self::Deep => vec![lower::lower(&generate::program(seed))],
            Self::Wide => vec![wide::module(seed)],
            Self::Pipelines => pipelines::modules(seed),
            Self::Waves => vec![wide::wave_module(seed)],
        }
    }

    fn check(self, seed: u64) -> Result<judge::Findings> {
        let modules = self.modules(seed);
        match self {
            Self::Deep => {
                let outputs = judge::check_defined(&modules[0], seed, &judge::configurations(seed))?;
                Ok(judge::Findings { outputs, doubt: None })
            }
            Self::Wide => judge::check(&modules[0], seed, &wide::configurations(seed)),
            Self::Waves => judge::check(&modules[0], seed, &wide::wave_configurations()),
            Self::Pipelines => judge::check_linked(&modules, seed, &pipelines::options(seed)),
        }
    }
}

fn is_rejection(error: &anyhow::Error) -> bool {
    error.to_string() == judge::ORIGINAL_FAILS
}

/// Everything that is checked of one module.
pub fn check_fully(words: &[u32], seed: u64) -> Result<()> {
    tools::validate(words, tools::DEFAULT_ENV).context(judge::ORIGINAL_FAILS)?;
    let outputs = judge::check_defined(words, seed, &judge::configurations(seed))?;
    outputs.iter().try_for_each(|output| tools::validate(&output.words, tools::DEFAULT_ENV))
}

/// The smallest program found that fails as the seed's does.
pub fn shrunk(seed: u64) -> Program {
    let program = generate::program(seed);
    let runs_wrong = |program: &Program| {
        judge::check_defined(&lower::lower(program), seed, &judge::configurations(seed))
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
pub fn run(generator: Generator, seeds: Range<u64>) -> Result<Tally> {
    let mut tally = Tally::default();
    for batch in seeds.collect::<Vec<_>>().chunks(BATCH) {
        let mut modules = Vec::new();
        for &seed in batch {
            match generator.check(seed) {
                Ok(judge::Findings { outputs, doubt }) => {
                    tally.programs += 1;
                    tally.without_verdict += usize::from(doubt.is_some());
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
