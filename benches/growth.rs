//! How time and memory grow when a shader grows tenfold. Run with `cargo bench --bench growth [SHAPE]`.
//!
//! Each run has a process of its own, so that neither size inherits a heap that is already mapped.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};
use peak_alloc::PeakAlloc;
use wavewise::Options;
use wavewise_testkit::{growth, tools};

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

const RUNS: usize = 7;
/// Names the module that a child process is to optimize.
const MODULE: &str = "GROWTH_MODULE";

/// Prints the time in milliseconds, and the peak of the heap in megabytes.
fn run_once(path: &Path) -> Result<()> {
    let words = tools::read_words(path)?;
    // The first call indexes the grammar, which would flatter the ratio.
    wavewise::optimize(&growth::build("branches", 1), &Options::default())?;
    ALLOCATOR.reset_peak_usage();
    let (before, start) = (ALLOCATOR.current_usage(), Instant::now());
    wavewise::optimize(&words, &Options::default())?;
    println!("{} {}", start.elapsed().as_secs_f64() * 1e3, (ALLOCATOR.peak_usage() - before) as f64 / 1e6);
    Ok(())
}

fn run_child(path: &Path) -> Result<[f64; 2]> {
    let said = String::from_utf8(Command::new(std::env::current_exe()?).env(MODULE, path).output()?.stdout)?;
    let (time, memory) = said.trim().split_once(' ').context("the run failed")?;
    Ok([time.parse()?, memory.parse()?])
}

/// The least time and memory at each size. The sizes take turns, so that other load hits both.
fn measure(shape: &str, sizes: [u32; 2]) -> Result<[[f64; 2]; 2]> {
    let folder = tempfile::tempdir()?;
    let path = |size: u32| folder.path().join(size.to_string());
    sizes.iter().try_for_each(|&size| tools::write_words(&path(size), &growth::build(shape, size)))?;
    let mut least = [[f64::MAX; 2]; 2];
    for side in (0..2).cycle().take(2 * RUNS) {
        let run = run_child(&path(sizes[side]))?;
        least[side] = [0, 1].map(|figure| least[side][figure].min(run[figure]));
    }
    Ok(least)
}

fn main() -> Result<()> {
    if let Some(path) = std::env::var_os(MODULE) {
        return run_once(path.as_ref());
    }
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    println!("| Shape | Size | ms | MB | Time at 10x | Memory at 10x |\n|---|---|---|---|---|---|");
    for &(shape, size) in
        growth::SHAPES.iter().filter(|(shape, _)| wanted.as_ref().is_none_or(|wanted| wanted == shape))
    {
        let [[time, memory], [more_time, more_memory]] = measure(shape, [size / 10, size])?;
        println!(
            "| {shape} | {} | {time:.2} | {memory:.1} | {:.1} | {:.1} |",
            size / 10,
            more_time / time,
            more_memory / memory
        );
    }
    Ok(())
}
