//! Everything that needs a device.

mod folding;
mod generated;
mod names;
mod pipelines;
mod resources;
mod shaders;
mod statistics;
mod uniformity;
mod verdicts;

use wavewise_gpu_tests::Bench;

fn bench() -> Bench {
    Bench::new(env!("CARGO_BIN_EXE_wavewise-under-test")).unwrap()
}

fn compile(stage: &str, code: &str) -> Vec<u32> {
    wavewise_testkit::tools::compile(stage, &format!("#version 460\n{code}"), &[]).unwrap()
}
