//! Generated programs agree with their optimized forms, and the executor with the device.

use anyhow::{Context, Result};
use wavewise_campaign::program::{Program, WIDTH};
use wavewise_campaign::{generate, lower};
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
            let written = wavewise::testing::written_words(&words, subgroup_size as usize)?;
            let after: Vec<u32> =
                written.iter().map(|it| it.1).collect::<Option<_>>().context("undefined")?;
            // The counter comes first, if the program touches it.
            let (counter, own) = after.split_at(after.len() % WIDTH as usize);
            let count = counter.first().map_or(0, |it| it.wrapping_sub(written[0].0));
            bench.add_pair(&seed.to_string(), &words, &lower::replay(&program, count, own))?;
        }
        bench.expect_same("before after --seeds 1")?;
    }
    Ok(())
}

/// `tests/executor.rs` puts the same pairs to the executor.
#[test]
fn the_device_computes_the_executor_s_known_answers() -> Result<()> {
    let bench = bench();
    for (number, (_, [own, known])) in wavewise_testkit::identities::modules("")?.iter().enumerate() {
        bench.add_pair(&format!("{number:02}"), own, known)?;
    }
    bench.expect_same("before after --seeds 1 --one-workgroup")
}
