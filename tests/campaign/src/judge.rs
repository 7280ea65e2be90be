//! Optimizes a module in several ways, and compares each result with the original on the executor.

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use wavewise::{Goal, Options, Pass};

use crate::execute::{self, Input, Results, UNDEFINED};
use crate::program::INPUT_WORDS;

pub fn input(seed: u64) -> Input {
    let mut rng = Rng::with_seed(!seed);
    let word = |rng: &mut Rng| if rng.bool() { rng.u32(..8) } else { rng.u32(..) };
    Input {
        subgroup_size: 4 << rng.usize(..6),
        words: (0..INPUT_WORDS).map(|_| word(&mut rng)).collect(),
        push_constants: [(); 4].map(|()| word(&mut rng)),
        helpers: rng.u128(..) & rng.u128(..) & rng.u128(..),
    }
}

/// `-O`, `-Os`, `--discard-to-demote`, and a random subset of the passes.
pub fn configurations(seed: u64) -> [Options; 4] {
    let mut rng = Rng::with_seed(seed ^ 0x5eed);
    let mut all = [(); 4].map(|()| Options::default());
    all[1].goal = Goal::Size;
    all[2].discard_to_demote = true;
    let share = rng.f32() * 0.5;
    all[3].disabled = Pass::ALL.iter().copied().filter(|_| rng.f32() < share).collect();
    all[3].discard_to_demote = rng.bool();
    all.iter_mut().for_each(|options| (options.pass_through, options.check_ir) = (false, true));
    all
}

/// Whatever the original defines, the other must match.
pub fn refines(original: &Results, optimized: &Results) -> Result<()> {
    let cells = |results: &Results| {
        results
            .buffer
            .iter()
            .map(|&word| Some(word))
            .chain(results.colors.iter().copied())
            .collect::<Vec<_>>()
    };
    let (original, optimized) = (cells(original), cells(optimized));
    ensure!(original.len() == optimized.len(), "the outputs differ in size");
    for (position, (before, after)) in original.into_iter().zip(optimized).enumerate() {
        ensure!(
            before == after || before == Some(UNDEFINED) && after.is_some(),
            "result {position} was {before:x?} and is {after:x?}"
        );
    }
    Ok(())
}

/// Returns the distinct outputs, which are still to be validated.
pub fn check(words: &[u32], input: &Input, configurations: &[Options]) -> Result<Vec<wavewise::Output>> {
    let original = execute::run(words, input).context(ORIGINAL_FAILS)?;
    let mut outputs: Vec<wavewise::Output> = Vec::new();
    for options in configurations {
        let mut attempt = || -> Result<()> {
            let output = wavewise::optimize(words, options)?;
            ensure!(output.passed_through.is_none(), "it was copied: {:?}", output.passed_through);
            if outputs.iter().all(|earlier| earlier.words != output.words) {
                refines(&original, &execute::run(&output.words, input)?)?;
                outputs.push(output);
            }
            Ok(())
        };
        attempt().with_context(|| format!("{options:?}"))?;
    }
    Ok(outputs)
}

/// The context of an error that is the generator's fault.
pub const ORIGINAL_FAILS: &str = "the original has undefined behaviour";
