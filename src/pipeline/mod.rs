//! The order of the passes.

mod calls;
mod runner;

use spirv::ExecutionModel;

use crate::analysis::{Divergence, Purpose, mark_invariant};
use crate::error::{Error, Result};
use crate::ir::Program;
use crate::load;
use crate::options::{Goal, Options, Pass};
use crate::passes::wave::{demote, discards, subgroup};
use crate::passes::{
    Prospect, dead_globals, hoist, legalize, no_undef, promote, select_to_phi, simplify, sink, specialize,
    strip_debug, strip_non_semantic, sweep, tables, trim_members, unroll,
};
pub use runner::Pipeline;

/// Optimizing can leave a function with one call, which a further round inlines.
const MODULE_ROUNDS: usize = 3;
/// Most functions settle in two rounds; each level of unrolled loops needs one more.
const FUNCTION_ROUNDS: usize = 10;
/// Under `-O`, a function with more instructions gets no round for a slight gain: about 0.1% of its size.
const LARGE_FUNCTION: usize = 400;
/// Merging subgroup operations can make twins of those that use their results.
const SUBGROUP_ROUNDS: usize = 4;

/// Loads and optimizes a module, leaving it ready to emit.
pub fn run<'a>(words: &'a [u32], options: &'a Options) -> Result<Pipeline<'a>> {
    run_from(|| Pipeline::new(words, load::load(words)?, options))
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
        // The constants were uniform then too, so these passes have done what they can.
        pipeline.context.disable(&[Pass::FoldSubgroup, Pass::SubgroupCse]);
        Ok(pipeline)
    })
}

fn run_from<'a>(start: impl Fn() -> Result<Pipeline<'a>>) -> Result<Pipeline<'a>> {
    // Only these passes can call for a phi that SPIR-V cannot hold: of an opaque value, or with too many edges.
    let risky = [Pass::Inline, Pass::Unroll, Pass::DeadBranches, Pass::Promote];
    for without in [&[], &risky[..1], &risky[..3], &risky] {
        let mut pipeline = start()?;
        pipeline.context.disable(without);
        pipeline.optimize()?;
        if pipeline.finish()? {
            return Ok(pipeline);
        }
    }
    Err(Error::unsupported(0, "the control flow would need a phi that SPIR-V cannot hold"))
}

impl Pipeline<'_> {
    fn optimize(&mut self) -> Result<()> {
        self.unmatched = specialize::run(&mut self.program, self.context.options)?;
        if self.context.options.strip_non_semantic {
            strip_non_semantic::run(&mut self.program);
        }
        if self.context.options.strip_debug {
            strip_debug::run(&mut self.program);
        }
        mark_invariant(&mut self.program, &self.graph);
        for _ in 0..MODULE_ROUNDS {
            self.move_single_callees()?;
            if !self.optimize_callees_first(Self::optimize_function)? {
                break;
            }
        }
        if self.context.runs(Pass::FoldSubgroup) || self.context.runs(Pass::SubgroupCse) {
            self.optimize_subgroups()?;
        }
        for entry in self.entry_functions(ExecutionModel::Fragment) {
            if self.context.options.discard_to_demote {
                self.run_if(Pass::DiscardToDemote, entry, demote::run)?;
            }
            self.run_if(Pass::HoistDiscards, entry, discards::run)?;
        }
        self.graph
            .callees_first
            .clone()
            .into_iter()
            .try_for_each(|function| self.run_if(Pass::Sink, function, sink::run))
    }

    /// Repeats while that is likely to pay.
    fn optimize_function(&mut self, function: usize) -> Result<()> {
        let (mut prospect, mut has_variables) = (Prospect::Good, true);
        for round in 0.. {
            if has_variables {
                let outcome = self.run("promote", function, promote::run)?;
                prospect.raise(outcome.prospect);
                has_variables = outcome.has_leftovers;
            }
            if round == FUNCTION_ROUNDS || !self.is_worth_a_round(function, prospect) {
                break;
            }
            prospect = self.run("simplify", function, simplify::run)?;
            prospect.raise(self.run("sweep", function, sweep::run)?);
            if self.program.functions[function].body.has_loop() {
                prospect.raise(self.run_if(Pass::HoistInvariants, function, hoist::run)?);
                if self.run_if(Pass::SelectToPhi, function, select_to_phi::run)?
                    | self.run_if(Pass::Unroll, function, unroll::run)?
                {
                    (prospect, has_variables) = (Prospect::Good, true);
                }
            }
        }
        if has_variables {
            self.run_if(Pass::ConstantTables, function, tables::run)?;
        }
        Ok(())
    }

    fn is_worth_a_round(&self, function: usize, prospect: Prospect) -> bool {
        let is_small = || self.program.functions[function].body.size(&self.program.module) <= LARGE_FUNCTION;
        prospect == Prospect::Good
            || prospect == Prospect::Slight && (self.context.options.goal == Goal::Size || is_small())
    }

    fn optimize_subgroups(&mut self) -> Result<()> {
        let mut pending = self.graph.callees_first.clone();
        for _ in 0..SUBGROUP_ROUNDS {
            pending.retain(|&function| {
                subgroup::has_work(&self.program.module, &self.program.functions[function])
            });
            if pending.is_empty() {
                break;
            }
            let divergence = Divergence::new(
                &self.program,
                &self.graph,
                &self.context.facts,
                &self.context.options.assumptions,
                Purpose::Optimizing,
            );
            for function in std::mem::take(&mut pending) {
                let prospect = self.run("subgroup", function, |module, function, context| {
                    subgroup::run(module, function, context, &divergence)
                })?;
                if self.is_worth_a_round(function, prospect) {
                    self.optimize_function(function)?;
                    pending.push(function);
                }
            }
            if !pending.is_empty() {
                self.update_graph()?;
            }
        }
        Ok(())
    }

    /// Returns false if the control flow cannot be made legal.
    fn finish(&mut self) -> Result<bool> {
        self.remove_dead_functions();
        for function in 0..self.program.functions.len() {
            if !self.run("legalize", function, legalize::run)? {
                return Ok(false);
            }
        }
        if self.context.options.trim_interface {
            trim_members::run(&mut self.program);
        }
        if self.context.options.no_undef {
            no_undef::run(&mut self.program);
        }
        dead_globals::run(&mut self.program, &self.context);
        Ok(true)
    }
}
