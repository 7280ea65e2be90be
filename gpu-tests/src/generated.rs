//! Generated programs on a device.

use std::ops::Range;

use anyhow::Result;
use wavewise_campaign::{generate, judge, lower};

use crate::Bench;

/// Adds each seed's program and its optimized form. The seeds take turns through the configurations.
///
/// Fragment programs with subgroup operations are left to the executor. A device has helper lanes
/// along each edge, and what those contribute is its own choice.
pub fn add_programs(bench: &Bench, seeds: Range<u64>) -> Result<()> {
    for seed in seeds {
        let program = generate::program(seed);
        if program.is_fragment && format!("{program:?}").contains("GroupNonUniform") {
            continue;
        }
        let words = lower::lower(&program);
        let configurations = judge::configurations(seed);
        let optimized = wavewise::optimize(&words, &configurations[seed as usize % configurations.len()])?;
        bench.add_pair(&seed.to_string(), &words, &optimized.words)?;
    }
    Ok(())
}
