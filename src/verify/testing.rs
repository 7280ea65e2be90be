//! The executor, for wavewise's own tests. This is no part of the library's API, and may change at any time.

use std::ops::Range;

use super::{Settings, cpu};
use crate::Options;

/// Returns a module's row of `verify --backend cpu --json`.
pub fn compare(
    words: [&[u32]; 2],
    options: &Options,
    seeds: Range<u32>,
    tolerance: f64,
    max_runs: u32,
) -> serde_json::Value {
    compare_stages(&[words], options, seeds, tolerance, max_runs)
}

/// The same for two pipelines, with a pair of modules for each stage.
pub fn compare_stages(
    stages: &[[&[u32]; 2]],
    options: &Options,
    seeds: Range<u32>,
    tolerance: f64,
    max_runs: u32,
) -> serde_json::Value {
    let settings = Settings { max_runs, ..Settings::new(options, seeds, tolerance) };
    serde_json::to_value(cpu::compare(stages, &settings)).expect("an outcome is plain data")
}

/// Runs one whole workgroup. Returns the words that it writes to buffers, in the order of their addresses:
/// what each held before, and what it holds now if that is defined.
///
/// # Errors
///
/// If the module cannot be run, or has undefined behaviour.
pub fn written_words(words: &[u32], subgroup_size: usize) -> anyhow::Result<Vec<(u32, Option<u32>)>> {
    cpu::written_words(words, subgroup_size)
}
