//! How processor time, memory and output grow when a shader grows tenfold. Run with `cargo bench --bench growth [SHAPE]`.
//!
//! Each run has a process of its own, so that neither size inherits a heap that is already mapped.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use cpu_time::ProcessTime;
use peak_alloc::PeakAlloc;
use wavewise::Options;
use wavewise_testkit::{growth, tools};

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

const RUNS: usize = 7;
/// Names the module that a child process is to optimize.
const MODULE: &str = "GROWTH_MODULE";
/// Names its shape, which holds any flag.
const SHAPE: &str = "GROWTH_SHAPE";

/// The time in milliseconds, the peak of the heap in megabytes, and the output's size over the input's.
type Figures = [f64; 3];

fn run_once(shape: &str, path: &Path) -> Result<Figures> {
    let (words, mut options) = (tools::read_words(path)?, Options::default());
    options.inline_all = shape.contains("--inline-all");
    options.discard_to_demote = shape.contains("--discard-to-demote");
    options.pass_through = false;
    // The first call indexes the grammar, which would flatter the ratio.
    wavewise::optimize(&growth::build("branches", 1), &options)?;
    ALLOCATOR.reset_peak_usage();
    let (before, start) = (ALLOCATOR.current_usage(), ProcessTime::now());
    let output = wavewise::optimize(&words, &options)?;
    let (time, peak) = (start.elapsed(), ALLOCATOR.peak_usage() - before);
    Ok([time.as_secs_f64() * 1e3, peak as f64 / 1e6, output.words.len() as f64 / words.len() as f64])
}

fn run_child(shape: &str, path: &Path) -> Result<Figures> {
    let done = Command::new(std::env::current_exe()?).env(SHAPE, shape).env(MODULE, path).output()?;
    serde_json::from_slice(&done.stdout).with_context(|| String::from_utf8_lossy(&done.stderr).into_owned())
}

/// The least of each figure at each size. The sizes take turns, so that other load hits both.
fn measure(shape: &str, sizes: [u32; 2]) -> Result<[Figures; 2]> {
    let folder = tempfile::tempdir()?;
    let path = |size: u32| folder.path().join(size.to_string());
    sizes.iter().try_for_each(|&size| tools::write_words(&path(size), &growth::build(shape, size)))?;
    let mut least = [[f64::MAX; 3]; 2];
    for side in (0..2).cycle().take(2 * RUNS) {
        let run = run_child(shape, &path(sizes[side]))?;
        least[side] = std::array::from_fn(|figure| least[side][figure].min(run[figure]));
    }
    Ok(least)
}

fn main() -> Result<()> {
    if let (Ok(shape), Some(path)) = (std::env::var(SHAPE), std::env::var_os(MODULE)) {
        println!("{:?}", run_once(&shape, path.as_ref())?);
        return Ok(());
    }
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    println!("| Shape | Size | ms | MB | Time at 10x | Memory at 10x | Output over input at 10x |");
    println!("|---|---|---|---|---|---|---|");
    for &(shape, size) in
        growth::SHAPES.iter().filter(|(shape, _)| wanted.as_ref().is_none_or(|it| shape.starts_with(it)))
    {
        let [[time, memory, _], [more_time, more_memory, output]] = measure(shape, [size / 10, size])?;
        println!(
            "| {shape} | {} | {time:.1} | {memory:.1} | {:.1} | {:.1} | {output:.2} |",
            size / 10,
            more_time / time,
            more_memory / memory
        );
    }
    Ok(())
}
