//! How often the passes go round.

use super::Pipeline;
use crate::analysis::{Divergence, Purpose};
use crate::error::Result;
use crate::options::{Goal, Pass};
use crate::passes::wave::subgroup;
use crate::passes::{Prospect, promote, tables, unroll};

/// Optimizing can leave a function with one call, which a further round inlines.
const MODULE_ROUNDS: usize = 3;
/// Most functions settle in two rounds; each level of unrolled loops needs one more.
const FUNCTION_ROUNDS: usize = 10;
/// Merging subgroup operations can make twins of those that use their results.
const SUBGROUP_ROUNDS: usize = 4;
/// Under `-O`, a function with more instructions gets no round for a slight gain: about 0.1% of its size.
const LARGE_FUNCTION: usize = 128;

impl Pipeline<'_> {
    pub(super) fn inline_and_optimize(&mut self) -> Result<()> {
        for _ in 0..MODULE_ROUNDS {
            self.move_single_callees()?;
            if !self.optimize_callees_first()? {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn optimize_function(&mut self, function: usize) -> Result<()> {
        let (mut prospect, mut has_variables) = (Prospect::Good, true);
        for round in 0.. {
            if has_variables || prospect == Prospect::Good {
                let outcome = self.run("promote", function, promote::run)?;
                prospect.raise(outcome.prospect);
                has_variables = outcome.has_leftovers;
            }
            if round == FUNCTION_ROUNDS || !self.is_worth_a_round(function, prospect) {
                break;
            }
            prospect = self.round(function)?;
        }
        if has_variables { self.run_if(Pass::ConstantTables, function, tables::run) } else { Ok(()) }
    }

    fn is_worth_a_round(&self, function: usize, prospect: Prospect) -> bool {
        let is_small = || self.program.functions[function].body.size(&self.program.module) <= LARGE_FUNCTION;
        prospect == Prospect::Good
            || prospect == Prospect::Slight && (self.context.options.goal == Goal::Size || is_small())
    }

    pub(super) fn explain_loops(&mut self) -> Result<()> {
        if !self.context.options.remarks {
            return Ok(());
        }
        let functions = self.graph.callees_first.clone();
        functions.into_iter().try_for_each(|function| self.run_if(Pass::Unroll, function, unroll::explain))
    }

    pub(super) fn optimize_subgroups(&mut self) -> Result<()> {
        let is_wanted = self.context.runs(Pass::FoldSubgroup) || self.context.runs(Pass::SubgroupCse);
        if !is_wanted || !subgroup::may_have_work(&self.program.module) {
            return Ok(());
        }
        let mut pending = self.graph.callees_first.clone();
        for _ in 0..SUBGROUP_ROUNDS {
            pending.retain(|&function| {
                subgroup::has_work(&self.program.module, &self.program.functions[function])
            });
            if pending.is_empty() {
                break;
            }
            let (facts, assumptions) = (&self.context.facts, &self.context.options.assumptions);
            let divergence =
                Divergence::new(&self.program, &self.graph, facts, assumptions, Purpose::Optimizing);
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
}
