//! The order of the passes.

use spirv::ExecutionModel;

use super::Pipeline;
use crate::analysis::mark_invariant;
use crate::error::Result;
use crate::options::Pass;
use crate::passes::wave::{demote, discards};
use crate::passes::{
    Prospect, dead_globals, hoist, legalize, no_undef, select_to_phi, simplify, sink, specialize,
    strip_debug, strip_non_semantic, sweep, trim_members, unroll,
};

impl Pipeline<'_> {
    pub(super) fn optimize(&mut self) -> Result<()> {
        let options = self.context.options;
        self.unmatched = specialize::run(&mut self.program, options)?;
        self.run_when(options.strip_non_semantic, strip_non_semantic::run);
        self.run_when(options.strip_debug, strip_debug::run);
        mark_invariant(&mut self.program, &self.graph);
        self.inline_and_optimize()?;
        self.optimize_subgroups()?;
        let knows_lanes = !self.context.facts.has_unmodelled_mode;
        for entry in self.entry_functions(ExecutionModel::Fragment).into_iter().filter(|_| knows_lanes) {
            if options.discard_to_demote {
                self.run_if(Pass::DiscardToDemote, entry, demote::run)?;
            }
            self.run_if(Pass::HoistDiscards, entry, discards::run)?;
        }
        self.graph.callees_first.clone().into_iter().try_for_each(|it| self.run_if(Pass::Sink, it, sink::run))
    }

    /// One round on a function whose variables have been promoted.
    pub(super) fn round(&mut self, function: usize) -> Result<Prospect> {
        let mut prospect = self.run("simplify", function, simplify::run)?;
        prospect.raise(self.run("sweep", function, sweep::run)?);
        if self.program.functions[function].body.has_loop() {
            prospect.raise(self.run_if(Pass::HoistInvariants, function, hoist::run)?);
            prospect.raise(self.run_if(Pass::SelectToPhi, function, select_to_phi::run)?);
            prospect.raise(self.run_if(Pass::Unroll, function, unroll::run)?);
        }
        Ok(prospect)
    }

    /// Returns false if the control flow cannot be made legal.
    pub(super) fn finish(&mut self) -> Result<bool> {
        self.remove_dead_functions();
        for function in 0..self.program.functions.len() {
            if !self.run("legalize", function, legalize::run)? {
                return Ok(false);
            }
        }
        self.run_when(self.context.options.trim_interface, trim_members::run);
        self.run_when(self.context.options.no_undef, no_undef::run);
        dead_globals::run(&mut self.program, &self.context);
        Ok(true)
    }
}
