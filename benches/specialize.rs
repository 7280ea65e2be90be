//! The time for one variant of a prepared module. Run with `cargo bench --bench specialize -- MODULE...`.
//!
//! Each variant bakes in every specialization id below 64, as 0 or 1.

use std::time::Instant;

use wavewise::{Options, Prepared, Specialization};

fn main() -> anyhow::Result<()> {
    for path in std::env::args().skip(1).filter(|argument| !argument.starts_with('-')) {
        let words = wavewise::words_from_bytes(&std::fs::read(&path)?)?;
        let prepared = Prepared::new(&words, &Options::default())?;
        let time = |variant: u64| {
            let bits = variant.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let values: Vec<_> = (0..64).map(|id| Specialization::new(id, bits >> id & 1)).collect();
            let start = Instant::now();
            prepared.specialize(&values).map(|_| start.elapsed().as_secs_f64() * 1e3)
        };
        let mut times = (1..=101).map(time).collect::<Result<Vec<_>, _>>()?;
        times.sort_by(f64::total_cmp);
        println!("{path}: {} KB, median {:.2} ms a variant", words.len() / 256, times[50]);
    }
    Ok(())
}
