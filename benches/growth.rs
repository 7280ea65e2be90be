//! How time and memory grow when a shader grows tenfold. Run with `cargo bench --bench growth [SHAPE]`.

use std::time::Instant;

use peak_alloc::PeakAlloc;
use wavewise_testkit::growth;

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

/// The least time in milliseconds, and the peak of the heap in megabytes.
fn measure(words: &[u32]) -> [f64; 2] {
    ALLOCATOR.reset_peak_usage();
    let before = ALLOCATOR.current_usage();
    let time = || {
        let start = Instant::now();
        wavewise::optimize(words, &wavewise::Options::default()).expect("the module is valid");
        start.elapsed().as_secs_f64() * 1e3
    };
    [(0..3).map(|_| time()).fold(f64::MAX, f64::min), (ALLOCATOR.peak_usage() - before) as f64 / 1e6]
}

fn main() {
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    println!("| Shape | Size | ms | MB | Time at 10x | Memory at 10x |\n|---|---|---|---|---|---|");
    for &(shape, size) in
        growth::SHAPES.iter().filter(|(shape, _)| wanted.as_ref().is_none_or(|wanted| wanted == shape))
    {
        let [[time, memory], [more_time, more_memory]] =
            [size / 10, size].map(|size| measure(&growth::build(shape, size)));
        println!(
            "| {shape} | {} | {time:.2} | {memory:.1} | {:.1} | {:.1} |",
            size / 10,
            more_time / time,
            more_memory / memory
        );
    }
}
