//! Which functions can be inlined, and which are worth it.
//!
//! Drivers inline what is left, so a copy must earn its size by what it lets the caller simplify:
//! above all the variables that a call keeps in memory.

use spirv::{FunctionControl, StorageClass};

use crate::analysis::Calls;
use crate::ir::{Function, Memory, Module, Region, Traits};
use crate::options::{Goal, Pass};
use crate::passes::Context;

/// `OpFunction`, its first label, its return and `OpFunctionEnd`.
const FRAME_SIZE: usize = 4;
/// A variable, a store and a load in the caller, and an access in the callee.
const POINTER_COST: usize = 4;
/// A struct that stays in memory keeps the stores to members that nothing reads, and what feeds them.
const MEMBER_COST: usize = 4;
const MAX_MEMBERS: usize = 64;
const DISCARD_COST: usize = 32;
/// How many instructions `-O` will add to the module to be rid of one function.
const SPEED_ALLOWANCE: usize = 16;
/// The same for a function that asks to be inlined.
const HINT_ALLOWANCE: usize = 2000;
/// `OpFunction` and `OpFunctionEnd`.
const FRAME_WORDS: usize = 6;
/// A switch with one case, and a phi at its merge.
const SWITCH_WORDS: usize = 16;

pub fn is_possible(module: &Module, function: &Function) -> bool {
    let result = module.type_of(function.id);
    let can_merge_results = module.is_plain_type(result) || module.is_void(result);
    !module.function_control(function.id).contains(FunctionControl::DONT_INLINE)
        && !function.params.iter().any(|&param| module.is_opaque(param))
        && (can_merge_results || returns_only_at_end(module, function.body()))
}

/// Whether to copy an optimized function to each of its calls. If so, the module's budget pays.
/// `gets_copy` says that a caller copies part of a constant buffer for it.
pub fn pays(module: &Module, context: &Context, function: &Function, calls: &Calls, gets_copy: bool) -> bool {
    let (sites, size) = (calls.sites, function.body().size() - 1);
    let is_variable = |&&param: &&_| module.storage_class(param) == Some(StorageClass::Function);
    let summary = context.facts.summary(function.id);
    let privates = ((summary.reads | summary.writes) & Memory::PRIVATE).bits().count_ones().min(4) as usize;
    let variable_cost = |&param: &_| {
        POINTER_COST + MEMBER_COST * module.members(module.pointee(param)).len().min(MAX_MEMBERS)
    };
    let variables: usize = function.params.iter().filter(is_variable).map(variable_cost).sum();
    let call_cost = 1 + variables + POINTER_COST * privates;
    // A discard can be hoisted only in the entry point.
    let call_cost = call_cost
        + if summary.has(Traits::CHANGES_LANES) && context.options.goal == Goal::Speed {
            DISCARD_COST
        } else {
            0
        };
    let is_within = |allowance: usize| {
        sites * size <= size + FRAME_SIZE + function.params.len() + sites * call_cost + allowance
    };
    let is_for_speed = context.options.goal == Goal::Speed;
    let is_hinted = is_for_speed && module.function_control(function.id).contains(FunctionControl::INLINE);
    let is_asked = context.options.inline_all || is_hinted && is_within(HINT_ALLOWANCE);
    let is_worth_it = gets_copy || is_within(if is_for_speed { SPEED_ALLOWANCE } else { 0 });
    if !is_asked && !is_worth_it {
        return false;
    }
    let growth = growth(module, function, calls);
    let is_paid = is_asked && context.budget.asked_inlining.try_spend(growth)
        || is_worth_it && context.budget.code.try_spend(growth);
    if is_asked && !is_paid {
        context.declined(module, Pass::Inline, function.id, |_| {
            format!("not inlined: its {sites} copies would exceed the module's budget for inlining")
        });
    }
    is_paid
}

/// How many words the copies add.
fn growth(module: &Module, function: &Function, calls: &Calls) -> usize {
    // A call has four words besides its arguments. A copy has three fewer than the body, unless its
    // returns need a switch around it.
    let (words, call_words) = (function.body().words(module), 4 + function.params.len());
    let copy_words =
        if returns_only_at_end(module, function.body()) { words - 3 } else { words + SWITCH_WORDS };
    let removed = calls.sites * call_words + if calls.is_root { 0 } else { words + FRAME_WORDS };
    (calls.sites * copy_words).saturating_sub(removed)
}

pub fn returns_only_at_end(module: &Module, body: &Region) -> bool {
    let mut returns = 0;
    body.for_each_region(&mut |region| returns += usize::from(module.is_return(region.end)));
    returns == 1 && module.is_return(body.end)
}
