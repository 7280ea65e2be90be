//! The order of the passes.

mod calls;
mod runner;

use spirv::ExecutionModel;

use crate::analysis::{Divergence, Purpose, mark_invariant};
use crate::error::{Error, Result};
use crate::ir::Program;
use crate::load;
use crate::options::{Options, Pass};
use crate::passes::wave::{demote, discards, subgroup};
use crate::passes::{
    dead_globals, hoist, legalize, no_undef, promote, select_to_phi, simplify, sink, specialize, strip_debug,
    strip_non_semantic, sweep, trim_members, unroll,
};
pub use runner::Pipeline;

/// Optimizing can leave a function with one call, which a further round inlines.
const MODULE_ROUNDS: usize = 3;
/// Most functions settle in two rounds; each level of unrolled loops needs one more.
const FUNCTION_ROUNDS: usize = 10;
/// Merging subgroup operations can make twins of those that use their results.
const SUBGROUP_ROUNDS: usize = 4;

/// Loads and optimizes a module, leaving it ready to emit.
pub fn run<'a>(words: &'a [u32], options: &'a Options) -> Result<Pipeline<'a>> {
    run_on(words, options, || load::load(words))
}

/// The same, where `load` gives the program that `words` hold.
pub fn run_on<'a>(
    words: &'a [u32],
    options: &'a Options,
    load: impl Fn() -> Result<Program>,
) -> Result<Pipeline<'a>> {
    // Only these passes can call for a phi that SPIR-V cannot hold: of an opaque value, or with too many edges.
    let risky = [Pass::Inline, Pass::Unroll, Pass::DeadBranches, Pass::Promote];
    for without in [&[], &risky[..1], &risky[..3], &risky] {
        let mut pipeline = Pipeline::new(words, load()?, options)?;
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
        self.optimize_subgroups()?;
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

    /// Repeats until no pass says that another round may find more.
    fn optimize_function(&mut self, function: usize) -> Result<()> {
        let (mut should_repeat, mut has_variables) = (true, true);
        for _ in 0..FUNCTION_ROUNDS {
            if has_variables {
                let outcome = self.run("promote", function, promote::run)?;
                (should_repeat, has_variables) = (should_repeat | outcome.has_changed, outcome.has_leftovers);
            }
            if !should_repeat {
                return Ok(());
            }
            should_repeat = self.run("simplify", function, simplify::run)?;
            self.run_if(Pass::HoistInvariants, function, hoist::run)?;
            should_repeat |= self.run_if(Pass::SelectToPhi, function, select_to_phi::run)?;
            should_repeat |= self.run("sweep", function, sweep::run)?;
            if self.run_if(Pass::Unroll, function, unroll::run)? {
                (should_repeat, has_variables) = (true, true);
            }
        }
        self.run("promote", function, promote::spills)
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
                if self.run("subgroup", function, |module, function, context| {
                    subgroup::run(module, function, context, &divergence)
                })? {
                    self.optimize_function(function)?;
                    pending.push(function);
                }
            }
            self.update_graph()?;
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
