//! Finds the first pass after which results differ, by switching the passes on one after another.

use anyhow::Result;

use crate::verify::{Settings, Verdict, Worker};
use crate::{Options, Pass};

/// The pass's name; `loading` if the results differ with no pass at all.
pub fn first_differing_pass(
    worker: &mut Worker,
    originals: &[Vec<u32>],
    options: &Options,
    settings: &Settings,
    optimize: impl Fn(&[Vec<u32>], &Options) -> Result<Vec<Vec<u32>>>,
) -> Result<Option<&'static str>> {
    let mut last = Vec::new();
    for enabled in 0..=Pass::ALL.len() {
        let disabled = [&options.disabled, &Pass::ALL[enabled..]].concat();
        let outputs = optimize(originals, &Options { disabled, ..options.clone() })?;
        let stages = originals.iter().cloned().zip(outputs.clone()).map(Into::into).collect();
        if outputs != std::mem::replace(&mut last, outputs.clone())
            && worker.compare_stages(stages, settings.clone()).verdict == Verdict::Differs
        {
            return Ok(Some(enabled.checked_sub(1).map_or("loading", |position| Pass::ALL[position].name())));
        }
    }
    Ok(None)
}
