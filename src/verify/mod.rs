//! Runs two shaders on a device with the same generated input, and compares what they write.
//!
//! `shader` reflects and adapts modules, `data` makes the input, `gpu` drives wgpu, `compare` judges
//! the results, and `trial` puts them together. All of that runs in a child process: see `worker`.
//! Nothing here uses the optimizer's IR, where a fault would change both sides and hide itself.

mod cells;
mod compare;
mod data;
mod gpu;
mod pictures;
mod shader;
mod trial;
mod verdict;
mod worker;

pub use gpu::{Backend, DeviceChoice};
pub use trial::Settings;
pub use verdict::{Outcome, Verdict};
pub use worker::{WORKER_ARGUMENT, Worker, serve};
