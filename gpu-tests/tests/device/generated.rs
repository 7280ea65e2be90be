//! Generated programs agree with their optimized forms, and the reference executor with the device.

use anyhow::Result;
use wavewise_campaign::program::Program;
use wavewise_campaign::{execute, generate, judge, lower};
use wavewise_gpu_tests::generated;

use crate::bench;

#[test]
fn optimized_programs_give_the_same() -> Result<()> {
    let bench = bench();
    generated::add_programs(&bench, 0..60)?;
    bench.expect_same("before after --seeds 2")
}

/// A second shader writes what the executor computed, and the device compares the two.
#[test]
fn the_executor_computes_what_the_device_does() -> Result<()> {
    for (subgroup_size, seeds) in [(4, 0..40), (8, 40..80), (16, 80..120)] {
        let mut bench = bench();
        bench.subgroup_size = subgroup_size;
        for (seed, program) in
            seeds.map(|seed| (seed, generate::program(seed))).filter(|(_, it)| !it.is_fragment)
        {
            let program = Program { is_closed: true, workgroup_size: 32, ..program };
            let words = lower::lower(&program);
            let results = execute::run(
                &words,
                &execute::Input { subgroup_size: subgroup_size as usize, ..judge::input(seed) },
            )?;
            let buffer: Vec<u32> = results.buffer.into_iter().map(u32::try_from).collect::<Result<_, _>>()?;
            bench.add_pair(&seed.to_string(), &words, &lower::replay(&program, buffer[0], &buffer[1..]))?;
        }
        bench.expect_same("before after --seeds 1")?;
    }
    Ok(())
}
