//! How often the passes go round.

use super::{Pipeline, Step};
use crate::error::Result;
use crate::options::Goal;
use crate::passes::Prospect;
use crate::passes::wave::subgroup;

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

    pub(super) fn is_worth_a_round(&self, function: usize, rounds_done: usize, prospect: Prospect) -> bool {
        let is_small = || self.program.functions[function].body().size() <= LARGE_FUNCTION;
        rounds_done < FUNCTION_ROUNDS
            && (prospect == Prospect::Good
                || prospect == Prospect::Slight && (self.context.options.goal == Goal::Size || is_small()))
    }

    pub(super) fn optimize_subgroups(&mut self) -> Result<()> {
        if !self.is_on(Step::SUBGROUP) || !subgroup::may_have_work(&self.program.module) {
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
            pending = self.subgroup_round(pending)?;
            if !pending.is_empty() {
                self.update_graph()?;
            }
        }
        Ok(())
    }
}
