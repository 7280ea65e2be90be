//! Writes the stages of a random pipeline, for `link`.
//!
//! The varyings between two stages are chosen first. Each stage then computes floats from its inputs, and writes and
//! reads those varyings in every way that linking tells apart: whole, in part, not at all, twice, or at a computed index.

mod stage;
mod varyings;

use fastrand::Rng;
use spirv::ExecutionModel::{self, *};
use wavewise::{Goal, Options, Pass};

const CHAINS: [&[ExecutionModel]; 8] = [
    &[Vertex, Fragment],
    &[Vertex, Fragment],
    &[Vertex, Fragment],
    &[Vertex, Geometry, Fragment],
    &[Vertex, TessellationControl, TessellationEvaluation, Fragment],
    &[Vertex, TessellationControl, TessellationEvaluation, Geometry, Fragment],
    &[Vertex, TessellationControl, TessellationEvaluation],
    &[MeshEXT, Fragment],
];

/// In any order.
pub fn modules(seed: u64) -> Vec<Vec<u32>> {
    let mut rng = Rng::with_seed(seed);
    let (chain, mut inputs, mut modules) = (CHAINS[rng.usize(..CHAINS.len())], Vec::new(), Vec::new());
    for (position, &model) in chain.iter().enumerate() {
        let outputs = varyings::choose(&mut rng, model, chain.get(position + 1).copied());
        modules.push(stage::write(rng.fork(), model, &inputs, &outputs));
        inputs = outputs;
    }
    rng.shuffle(&mut modules);
    modules
}

/// The defaults for half of the seeds.
pub fn options(seed: u64) -> Options {
    let (mut rng, mut options) = (Rng::with_seed(!seed), Options::default());
    (options.pass_through, options.check_ir, options.remarks) = (false, true, true);
    if rng.bool() {
        let share = rng.f32() * rng.f32() * 0.5;
        options.disabled = Pass::ALL.iter().copied().filter(|_| rng.f32() < share).collect();
        let mut sometimes = || rng.u32(..3) == 0;
        options.goal = if sometimes() { Goal::Size } else { options.goal };
        (options.keep_locations, options.trim_interface, options.no_undef) =
            (sometimes(), sometimes(), sometimes());
    }
    options
}
