//! Which loops are worth unrolling, and what stops the others.

use spirv::LoopControl;

use super::trips::{self, Trips, Uncounted};
use crate::ir::{Construct, Module, Node, Nodes, Region};
use crate::options::Goal;
use crate::passes::Context;
use crate::passes::context::Account;

/// The counter, its test and the branches: what each copy sheds.
const CONTROL_SIZE: usize = 9;
/// The same in words.
const CONTROL_WORDS: usize = 35;
/// The driver will inline each copy of a call, and a function that was kept is not small.
const CALL_SIZE: usize = 32;
/// How many instructions `-O` will add to be rid of a loop.
const TINY_ALLOWANCE: usize = 8;
/// The same for a loop with the Unroll hint.
const HINT_ALLOWANCE: usize = 8192;

#[derive(Clone, Copy)]
pub enum Refusal {
    Forbidden,
    UnknownTrips,
    TooLarge,
    OverBudget,
}

impl Refusal {
    pub fn reason(self, goal: Goal) -> String {
        match (self, goal) {
            (Self::Forbidden, _) => "it also has the DontUnroll hint".into(),
            (Self::UnknownTrips, _) => "its trip count is not known".into(),
            (Self::TooLarge, Goal::Size) => {
                "the copies would make the module larger, which -Os avoids".into()
            }
            (Self::TooLarge, Goal::Speed) => {
                format!("the copies would add over {HINT_ALLOWANCE} instructions")
            }
            (Self::OverBudget, _) => "the module's budget for unrolling is spent".into(),
        }
    }
}

pub fn is_hinted(module: &Module, construct: &Construct) -> bool {
    construct.loop_control(module).contains(LoopControl::UNROLL)
}

/// The size of a region without the regions inside it.
pub fn own_size(module: &Module, region: &Region) -> usize {
    let size = |node: &Node| node.inst().and_then(|id| module.call(id)).map_or(1, |_| CALL_SIZE);
    1 + usize::from(region.entry.is_some()) + region.nodes.code().map(size).sum::<usize>()
}

/// The trips of a loop of this size, if it is worth unrolling.
pub fn judge(module: &Module, goal: Goal, construct: &Construct, size: usize) -> Result<Trips, Refusal> {
    let allowance = match goal {
        _ if construct.loop_control(module).contains(LoopControl::DONT_UNROLL) => {
            return Err(Refusal::Forbidden);
        }
        Goal::Size => 0,
        Goal::Speed if is_hinted(module, construct) => HINT_ALLOWANCE,
        Goal::Speed => TINY_ALLOWANCE,
    };
    let copy_size = size.saturating_sub(CONTROL_SIZE).max(1);
    trips::count(module, construct, (size + allowance) / copy_size).map_err(|failure| match failure {
        Uncounted::Unknown => Refusal::UnknownTrips,
        Uncounted::TooMany => Refusal::TooLarge,
    })
}

/// How many words the copies add.
pub fn growth(module: &Module, construct: &Construct, trips: Trips) -> usize {
    let words = construct.words(module);
    (trips.repeats * words.saturating_sub(CONTROL_WORDS).max(1)).saturating_sub(words)
}

pub fn account<'a>(module: &Module, context: &'a Context, construct: &Construct) -> &'a Account {
    let is_asked = context.options.goal == Goal::Speed && is_hinted(module, construct);
    if is_asked { &context.budget.hinted_unrolling } else { &context.budget.code }
}
