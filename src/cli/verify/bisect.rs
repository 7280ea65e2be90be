//! Finds the first pass after which results differ, by switching the passes on one after another.

use anyhow::Result;

use crate::verify::{Settings, Verdict, Worker};
use crate::{Options, Pass};

/// The pass's name; `loading` if the results differ with no pass at all.
pub fn first_differing_pass(
    worker: &mut Worker,
    original: &[u32],
    options: &Options,
    settings: &Settings,
) -> Result<Option<&'static str>> {
    let mut last = Vec::new();
    for enabled in 0..=Pass::ALL.len() {
        let disabled = [&options.disabled, &Pass::ALL[enabled..]].concat();
        let words = crate::optimize(original, &Options { disabled, ..options.clone() })?.words;
        if words != std::mem::replace(&mut last, words.clone())
            && worker.compare([original.to_vec(), words], settings.clone()).verdict == Verdict::Differs
        {
            return Ok(Some(enabled.checked_sub(1).map_or("loading", |position| Pass::ALL[position].name())));
        }
    }
    Ok(None)
}
