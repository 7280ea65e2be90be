//! Runs the passes. `order` has their order.

mod calls;
mod legalizing;
mod order;
mod rounds;
mod runner;
#[cfg(test)]
mod safe_defaults;
mod steps;

use crate::error::{Error, Result};
use crate::ir::Program;
use crate::load;
use crate::options::{Options, Pass};
pub use legalizing::advice;
pub use runner::Pipeline;
pub use steps::{Step, Watch};

/// The steps that a variant of a prepared module goes without.
const SPENT: [Step; 8] = [
    // It must see only the code that the compiler wrote.
    Step::REGROUP,
    // The constants were uniform while they were open too.
    Step::SUBGROUP,
    Step::ATOMICS,
    // Values mostly remove code, and leave these too little that is new to pay for their walks.
    Step::NARROW,
    Step::VECTORIZE,
    Step::MERGE_LOADS,
    Step::SINK,
    Step::SHARE,
];

/// Loads and optimizes a module, leaving it ready to emit.
pub fn run<'a>(words: &'a [u32], options: &'a Options, watch: Option<Watch<'a>>) -> Result<Pipeline<'a>> {
    run_from(|| {
        let mut pipeline = Pipeline::new(words, load::load_as(words, options.legalize_hlsl)?, options)?;
        pipeline.watch = watch;
        Ok(pipeline)
    })
}

/// The same for a program that has been optimized once, with its specialization constants open.
/// `is_final` says which of its functions their values cannot change.
pub fn run_again<'a>(
    words: &'a [u32],
    options: &'a Options,
    program: &Program,
    is_final: &[bool],
) -> Result<Pipeline<'a>> {
    run_from(|| {
        let mut pipeline = Pipeline::new(words, program.clone(), options)?;
        pipeline.is_settled = is_final.to_vec();
        pipeline.context.budget.halve();
        SPENT.iter().for_each(|step| pipeline.context.passes.remove(step.passes));
        Ok(pipeline)
    })
}

/// The same for one that has been optimized once, and then edited. `words` is what it was loaded from.
pub fn run_edited<'a>(words: &'a [u32], options: &'a Options, program: &Program) -> Result<Pipeline<'a>> {
    run_from(|| {
        let pipeline = Pipeline::new(words, program.clone(), options)?;
        pipeline.context.budget.halve();
        Ok(pipeline)
    })
}

fn run_from<'a>(start: impl Fn() -> Result<Pipeline<'a>>) -> Result<Pipeline<'a>> {
    // Only these passes can call for a phi that SPIR-V cannot hold: of an opaque value, or with too many edges.
    let risky = [Pass::Inline, Pass::Unroll, Pass::DeadBranches, Pass::Promote];
    for without in [&[], &risky[..1], &risky[..3], &risky] {
        let mut pipeline = start()?;
        pipeline.context.passes.remove(without);
        if pipeline.optimize()? {
            return Ok(pipeline);
        }
    }
    Err(Error::unsupported(0, "the control flow would need a phi that SPIR-V cannot hold"))
}
