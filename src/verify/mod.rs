//! Runs two shaders with the same generated input, and compares what they write.
//!
//! `cpu` is our own executor. For a device, `shader` reflects and adapts modules, `data` makes the input, `gpu`
//! drives wgpu, `compare` judges the results, and `trial` puts them together, all in a child process: see `worker`.
//! Nothing here uses the optimizer's IR, where a fault would change both sides and hide itself.

mod cpu;
mod entries;
mod module;
mod settings;
pub mod testing;
#[cfg_attr(
    not(feature = "verify"),
    expect(dead_code, reason = "timings and some verdicts come only from devices")
)]
mod verdict;

#[cfg(feature = "verify")]
mod cells;
#[cfg(feature = "verify")]
mod compare;
#[cfg(feature = "verify")]
mod data;
#[cfg(feature = "verify")]
mod gpu;
#[cfg(feature = "verify")]
mod machine_code;
#[cfg(feature = "verify")]
mod pictures;
#[cfg(feature = "verify")]
mod second_opinion;
#[cfg(feature = "verify")]
mod shader;
#[cfg(feature = "verify")]
mod trial;
#[cfg(feature = "verify")]
mod worker;

pub use settings::Settings;
#[cfg(feature = "verify")]
pub use {
    gpu::{Backend, DeviceChoice},
    machine_code::{CompiledEntry, Figures},
    verdict::{Outcome, Verdict},
    worker::{WORKER_ARGUMENT, Worker, serve},
};
