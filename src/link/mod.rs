//! Optimizes the stages of one pipeline together.
//!
//! Each stage is first optimized alone. Then each boundary between two stages, from the last to the first, is
//! looked at by `probe`, planned by `boundary` and `packing`, and rewritten on both sides. Both stages are optimized
//! again, so the code of dead outputs goes, and with it perhaps the inputs that it read.

mod boundary;
mod matching;
mod packing;
mod probe;
mod remarks;
mod stage;

use spirv::ExecutionModel::{self, *};

use crate::error::Error;
use crate::options::{Options, Pass};
use crate::output::Output;
use stage::Stage;

/// A constant can make the next stage's inputs dead, or its outputs constant, so each boundary may need a round.
const MAX_ROUNDS: usize = 5;

/// Why the modules of a pipeline could not be linked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("module {module}: {error}")]
#[non_exhaustive]
pub struct LinkError {
    /// The position of the module that it is about, counted from 0.
    pub module: usize,
    /// What is wrong with that module.
    pub error: Error,
}

/// Optimizes the stages of one graphics pipeline together. They may be given in any order, and the outputs are in
/// that order. Each output works only with the others.
///
/// Components that the next stage never reads are removed, constant and equal ones are propagated, those that are the
/// same for a whole primitive become flat, and the rest is packed. See [`Options::keep_locations`].
///
/// If a module has to be passed through, the others are optimized each on its own.
///
/// # Errors
///
/// As for [`optimize`](crate::optimize). It is [`Error::Mismatch`] if a module has other than one entry point, if the
/// stages are not those of one pipeline, or if an input has no output of its type.
pub fn link(modules: &[&[u32]], options: &Options) -> Result<Vec<Output>, LinkError> {
    let optimize_all = |options: &Options| -> Result<Vec<Output>, LinkError> {
        let optimize = |(module, words): (usize, &&[u32])| {
            crate::optimize(words, options).map_err(|error| LinkError { module, error })
        };
        modules.iter().enumerate().map(optimize).collect()
    };
    let outputs = optimize_all(&options.unfinished())?;
    if outputs.iter().any(|it| it.passed_through.is_some()) {
        return optimize_all(options);
    }
    let mut stages = outputs.into_iter().enumerate().map(Stage::new).collect::<Result<Vec<_>, _>>()?;
    stages.sort_by_key(|stage| rank(stage.model));
    stages.array_windows().try_for_each(|[first, second]| check_order(first, second))?;
    // What these do has been done, and must not be done twice.
    let last = Options {
        legalize_hlsl: false,
        discard_to_demote: false,
        subgroup_atomics: false,
        regroup_matrices: false,
        ..options.clone()
    };
    let last = Options { remarks: false, ..last.with_constants_open() };
    let between = last.unfinished();
    for round in 0..MAX_ROUNDS {
        let mut may_gain = false;
        for position in (1..stages.len()).rev() {
            let pair = stages.get_disjoint_mut([position - 1, position]).expect("the two differ");
            may_gain |= boundary::link(pair, &between, (options.remarks, round == 0))?;
        }
        if !may_gain || options.disabled.contains(&Pass::LinkVaryings) {
            break;
        }
    }
    stages.sort_by_key(|stage| stage.position);
    stages.into_iter().map(|stage| stage.finish((last != between).then_some(&last))).collect()
}

/// The place in a pipeline. `None` for a stage that has none.
fn rank(model: ExecutionModel) -> Option<usize> {
    let order = [
        TaskEXT,
        TaskNV,
        MeshEXT,
        MeshNV,
        Vertex,
        TessellationControl,
        TessellationEvaluation,
        Geometry,
        Fragment,
    ];
    order.iter().position(|&it| it == model)
}

fn check_order(first: &Stage, second: &Stage) -> Result<(), LinkError> {
    match (first.model, second.model) {
        (TaskEXT, MeshEXT)
        | (TaskNV, MeshNV)
        | (Vertex, TessellationControl)
        | (TessellationControl, TessellationEvaluation)
        | (Vertex | TessellationEvaluation, Geometry)
        | (Vertex | TessellationEvaluation | Geometry | MeshEXT | MeshNV, Fragment) => Ok(()),
        (one, other) if one == other => Err(second.mismatch(format!("the pipeline has two {one:?} stages"))),
        (one, other) => {
            Err(second.mismatch(format!("a {other:?} stage cannot come right after a {one:?} stage")))
        }
    }
}
