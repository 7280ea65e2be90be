//! Leaves in memory the variables that would cost too much as values.
//!
//! A variable costs a word or so for each access. A value costs a phi at each join around a store,
//! and a phi costs two words for each edge. So a thousand variables that change in a loop with a
//! thousand breaks take thousands of words in memory, and millions as values.
//!
//! ```text
//! loop { if a { x = 1 }; if b { x = 2; break }; if c { break } }; use(x)
//! ```
//!
//! The first store costs the `if`'s merge and the loop's labels. The second adds nothing: its `if`
//! has one way to the merge, and the climb ends at the loop, which holds the store before it.

use super::survey::{Access, Survey, Time};
use crate::ir::{Module, Type};
use crate::options::Goal;
use crate::passes::Context;

/// An instruction has at most 65,535 words, and a phi needs two for each edge.
pub const MAX_PHI_EDGES: u32 = 32_765;
const VARIABLE_WORDS: usize = 4;
const LOAD_WORDS: usize = 4;
const STORE_WORDS: usize = 3;
const EXTRACT_WORDS: usize = 5;
/// No variable is promoted at more than this many times its words in memory. This bounds the work
/// of the estimate, too.
const MAX_RATIO: usize = 64;
/// The same under `-O`, when the budget does not reach for all.
const SCARCE_RATIO: usize = 3;

pub fn phi_words(edges: u32) -> usize {
    match edges {
        0 | 1 => 0,
        2..=MAX_PHI_EDGES => 3 + 2 * edges as usize,
        _ => u32::MAX as usize,
    }
}

/// Words in memory, and at most how many as values.
#[derive(Clone, Copy)]
struct Price {
    now: usize,
    promoted: usize,
}

/// What an access to a whole part turns into.
#[derive(Clone, Copy, Default)]
struct Spread {
    values: usize,
    pieces: usize,
    /// The members at all levels.
    members: usize,
}

/// Returns the words of the variables and accesses that will go.
pub fn choose(module: &Module, context: &Context, survey: &mut Survey) -> usize {
    let prices = prices(module, survey);
    let candidates = (0..prices.len()).filter(|&it| survey.changes(&survey.variables[it]));
    let (now, promoted, is_any_dear) =
        candidates.clone().map(|it| prices[it]).fold((0, 0usize, false), |sum, it| {
            (sum.0 + it.now, sum.1.saturating_add(it.promoted), sum.2 || it.promoted > it.now * MAX_RATIO)
        });
    let mut balance = context.budget.code.balance();
    if !is_any_dear && promoted <= now + balance {
        return now;
    }
    let mut candidates: Vec<usize> = candidates.collect();
    candidates.sort_by_key(|&it| prices[it].promoted.saturating_sub(prices[it].now));
    let ratio = if context.options.goal == Goal::Size { 1 } else { SCARCE_RATIO };
    let mut removed = 0;
    for position in candidates {
        let (Price { now, promoted }, variable) = (prices[position], &survey.variables[position]);
        let must_go = module.is_spill(variable.id) && !fits_variable(module, module.pointee(variable.id));
        if must_go || promoted <= (now * ratio).min(now + balance) {
            balance = (balance + now).saturating_sub(promoted);
            removed += now;
        } else {
            survey.parts[variable.root].stays_in_memory = true;
        }
    }
    removed
}

/// Whether a Function variable may have the type: it needs no aliasing decoration and has no layout.
pub fn fits_variable(module: &Module, ty: Type) -> bool {
    /// More types than this inside one are not looked at.
    const MAX_TYPES: usize = 256;
    let mut pending = vec![ty];
    for _ in 0..MAX_TYPES {
        let Some(ty) = pending.pop() else { return true };
        let is_decorated = module.annotations(ty).any(|note| !note.is_name());
        if is_decorated || !module.is_plain_type(ty) || module.holds_address(ty) {
            return false;
        }
        pending.extend(module.inner_types(ty));
    }
    false
}

fn spreads(survey: &Survey) -> Vec<Spread> {
    let mut spreads = vec![Spread::default(); survey.parts.len()];
    // Members come after their aggregate.
    for (position, part) in survey.parts.iter().enumerate().rev() {
        spreads[position] = match &spreads[part.members.clone()] {
            _ if part.stays_in_memory => Spread { pieces: 1, ..Spread::default() },
            [] => Spread { values: 1, ..Spread::default() },
            members => members.iter().fold(Spread::default(), |sum, it| Spread {
                values: sum.values + it.values,
                pieces: sum.pieces + it.pieces,
                members: sum.members + it.members + 1,
            }),
        };
    }
    spreads
}

fn prices(module: &Module, survey: &Survey) -> Vec<Price> {
    let spreads = spreads(survey);
    let mut prices: Vec<Price> = (survey.variables.iter())
        .map(|it| Price {
            now: VARIABLE_WORDS + it.loads * LOAD_WORDS + it.stores * STORE_WORDS,
            promoted: spreads[it.root].pieces * VARIABLE_WORDS,
        })
        .collect();
    let mut last_stores: Vec<Time> = vec![0; survey.parts.len()];
    for &Access { pointer, construct, time, stored } in &survey.accesses {
        let variable = survey.variable(pointer);
        if !survey.changes(variable) {
            continue;
        }
        let part = survey.locate(module, pointer).0;
        let (price, Spread { values, pieces, members }) =
            (&mut prices[survey.parts[part].variable], spreads[part]);
        if !stored.is_some() {
            price.promoted += members + pieces * LOAD_WORDS;
            continue;
        }
        let extracts = if module.is_constant(stored) { 0 } else { members };
        price.promoted += extracts * EXTRACT_WORDS + pieces * STORE_WORDS;
        let counted_up_to = std::mem::replace(&mut last_stores[part], time).max(variable.start);
        let mut around = &survey.constructs[construct as usize];
        while around.start > counted_up_to
            && around.start <= variable.last_read
            && price.promoted <= price.now * MAX_RATIO
            && values > 0
        {
            let is_read_after = variable.last_read > around.end;
            let words = around.inner_phi_words + if is_read_after { around.merge_phi_words } else { 0 };
            price.promoted = price.promoted.saturating_add(values.saturating_mul(words));
            if !is_read_after {
                break;
            }
            around = &survey.constructs[around.parent as usize];
        }
    }
    prices
}
