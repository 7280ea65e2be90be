//! Generated programs on a device.

use std::ops::Range;

use anyhow::Result;
use wavewise_campaign::{generate, judge, lower};

use crate::Bench;

/// Adds each seed's program and its optimized form. The seeds take turns through the configurations.
pub fn add_programs(bench: &Bench, seeds: Range<u64>) -> Result<()> {
    for seed in seeds {
        let words = lower::lower(&generate::program(seed));
        let configurations = judge::configurations(seed);
        let optimized = wavewise::optimize(&words, &configurations[seed as usize % configurations.len()])?;
        bench.add_pair(&seed.to_string(), &words, &optimized.words)?;
    }
    Ok(())
}
