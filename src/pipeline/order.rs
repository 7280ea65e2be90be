//! The order of the steps: for a module, for a function that is called, and for any function.
//!
//! `calls` says in which order the functions take their turns, and `rounds` how often a step is repeated.

use spirv::ExecutionModel;

use super::{Pipeline, Step};
use crate::analysis::mark_invariant;
use crate::error::Result;
use crate::options::{InterfacePart, Pass};
use crate::passes::parameters::{self, Passing};
use crate::passes::wave::{atomics, demote, discards, subgroup};
use crate::passes::{
    Context, Prospect, conform, dead_globals, hoist, in_place, merge_loads, narrow, no_undef, promote,
    regroup, select_to_phi, share, simplify, sink, specialize, strip_debug, strip_non_semantic, sweep,
    tables, trim_members, unread, unroll, vectorize,
};

impl Pipeline<'_> {
    /// Returns false if the control flow cannot be written as SPIR-V.
    pub(super) fn optimize(&mut self) -> Result<bool> {
        let options = self.context.options;
        self.finish_on_module(Step::LOAD)?;
        if options.changes_constants() {
            self.unmatched =
                specialize::run(self.program.module.edit(), &self.program.functions, &self.context)?;
            self.finish_on_module(Step::SPECIALIZE)?;
        }
        if options.strip_non_semantic {
            self.run_on_module(Step::STRIP_NON_SEMANTIC, strip_non_semantic::run)?;
        }
        if options.strip_debug {
            self.run_on_module(Step::STRIP_DEBUG, strip_debug::run)?;
        }
        mark_invariant(&mut self.program, &self.graph);
        if options.regroup_matrices {
            for function in self.graph.callees_first.clone() {
                self.run_if_on(Step::REGROUP, function, regroup::run)?;
            }
        }
        if self.program.module.is_unlegalized {
            self.legalize()?;
        }
        self.inline_and_optimize()?;
        self.remove_unread_stores()?;
        self.optimize_subgroups()?;
        if options.subgroup_atomics && self.is_on(Step::ATOMICS) {
            self.pool_atomics()?;
        }
        if self.program.module.has_stage(ExecutionModel::Fragment) && !self.context.facts.has_unmodelled_mode
        {
            self.move_discards()?;
        }
        for function in self.graph.callees_first.clone() {
            self.polish(function)?;
            if options.remarks && self.context.runs(Pass::Unroll) {
                unroll::explain(&self.program.module, &self.program.functions[function], &self.context);
            }
        }
        // A sweep may have removed the last call of a function.
        self.update_graph()?;
        self.remove_dead_functions()?;
        for function in 0..self.program.functions.len() {
            if !self.run(Step::CONFORM, function, conform::jumps)?
                || !self.run(Step::CONFORM, function, conform::instructions)?
            {
                return Ok(false);
            }
        }
        if options.trims(InterfacePart::Members) {
            self.run_on_module(Step::TRIM_MEMBERS, trim_members::run)?;
        }
        if options.no_undef {
            self.run_on_module(Step::NO_UNDEF, no_undef::run)?;
        }
        self.run_on_module(Step::DEAD_GLOBALS, dead_globals::run).map(|()| true)
    }

    /// Returns what has become of the function's parameters.
    pub(super) fn optimize_callee(&mut self, function: usize) -> Result<Vec<Passing>> {
        let calls = &self.graph.functions[function];
        let may_narrow = self.context.runs(Pass::DeadParameters) && !calls.is_root;
        let mut passing = vec![Passing::AsBefore; self.program.functions[function].params.len()];
        if may_narrow && !calls.may_share_arguments {
            passing = self.run(Step::PARAMETERS, function, parameters::take_values)?;
        }
        if !std::mem::replace(&mut self.is_settled[function], true) || passing.contains(&Passing::ByValue) {
            self.optimize_function(function)?;
        }
        if may_narrow {
            self.run(Step::PARAMETERS, function, |edit, it, context| {
                parameters::drop_unused(edit, it, context, &mut passing)
            })?;
        }
        Ok(passing)
    }

    pub(super) fn optimize_function(&mut self, function: usize) -> Result<()> {
        let (mut prospect, mut has_variables) = (Prospect::Good, true);
        for round in 0.. {
            if has_variables || prospect == Prospect::Good {
                let outcome = self.run(Step::PROMOTE, function, promote::run)?;
                prospect.raise(outcome.prospect);
                has_variables = outcome.has_leftovers;
            }
            if !self.is_worth_a_round(function, round, prospect) {
                break;
            }
            prospect = self.run(Step::SIMPLIFY, function, simplify::run)?;
            prospect.raise(self.run(Step::SWEEP, function, sweep::run)?);
            if self.program.functions[function].body().has_loop() {
                prospect.raise(self.run_if_on(Step::HOIST, function, hoist::run)?);
                prospect.raise(self.run_if_on(Step::SELECT_TO_PHI, function, select_to_phi::run)?);
                prospect.raise(self.run_if_on(Step::UNROLL, function, unroll::run)?);
            }
        }
        if has_variables && self.run_if_on(Step::IN_PLACE, function, in_place::run)? {
            return self.optimize_function(function);
        }
        if has_variables { self.run_if_on(Step::TABLES, function, tables::run) } else { Ok(()) }
    }

    /// The steps that run once, when a function has settled.
    fn polish(&mut self, function: usize) -> Result<()> {
        if self.run_if_on(Step::NARROW, function, narrow::run)? {
            self.tidy(function)?;
        }
        let has_vectors = self.run_if_on(Step::VECTORIZE, function, vectorize::run)?;
        if has_vectors && self.context.options.fast_math {
            self.tidy(function)?;
        }
        if self.run_if_on(Step::MERGE_LOADS, function, merge_loads::run)? || has_vectors {
            self.run(Step::SWEEP, function, sweep::run)?;
        }
        self.run_if_on(Step::SINK, function, sink::run)?;
        self.run_if_on(Step::SHARE, function, share::run)
    }

    fn remove_unread_stores(&mut self) -> Result<()> {
        if !self.is_on(Step::UNREAD) {
            return Ok(());
        }
        for stores in
            unread::find(&self.program, &self.graph.callees_first, &self.context).chunk_by(|a, b| a.0 == b.0)
        {
            self.run(Step::UNREAD, stores[0].0, |edit, _, context| {
                stores.iter().for_each(|it| edit.erase(it.1));
                context.count(Pass::DeadStores);
            })?;
            self.tidy(stores[0].0)?;
        }
        Ok(())
    }

    fn pool_atomics(&mut self) -> Result<()> {
        let functions = self.functions_with(atomics::has_work);
        if functions.is_empty() {
            return Ok(());
        }
        let divergence = self.context.divergence(&self.program, &self.graph);
        let setting = atomics::Setting::new(&self.program, &self.context);
        for function in functions {
            let pool = |edit: &mut _, it: &mut _, context: &Context| {
                atomics::run(edit, it, context, &divergence, setting)
            };
            if self.run(Step::ATOMICS, function, pool)? {
                self.run(Step::SIMPLIFY, function, simplify::run)?;
            }
        }
        // A call that leads to such an atomic now involves other lanes.
        for &function in &self.graph.callees_first {
            self.context.facts.summarize(&self.program.module, &self.program.functions[function]);
        }
        Ok(())
    }

    fn move_discards(&mut self) -> Result<()> {
        let entries = self.entry_functions(ExecutionModel::Fragment);
        for function in self.functions_with(discards::has_work) {
            if self.run_if_on(Step::DISCARDS, function, discards::reshape)? {
                self.tidy(function)?;
            }
            // What follows a kill is known only in an entry point.
            if self.context.options.discard_to_demote && entries.contains(&function) {
                self.run_if_on(Step::DEMOTE, function, demote::run)?;
            }
            if self.run_if_on(Step::DISCARDS, function, discards::run)? {
                self.tidy(function)?;
            }
        }
        Ok(())
    }

    fn tidy(&mut self, function: usize) -> Result<()> {
        self.run(Step::SWEEP, function, sweep::run)?;
        self.run(Step::SIMPLIFY, function, simplify::run)?;
        self.run(Step::SWEEP, function, sweep::run).map(drop)
    }

    /// Returns those of the functions that have changed.
    pub(super) fn subgroup_round(&mut self, functions: Vec<usize>) -> Result<Vec<usize>> {
        // An edit to one function makes no value of another vary, so one analysis serves them all.
        let (divergence, mut changed) = (self.context.divergence(&self.program, &self.graph), Vec::new());
        for function in functions {
            let prospect = self.run(Step::SUBGROUP, function, |edit, it, context| {
                subgroup::run(edit, it, context, &divergence)
            })?;
            if self.is_worth_a_round(function, 0, prospect) {
                self.optimize_function(function)?;
                changed.push(function);
            }
        }
        Ok(changed)
    }
}
