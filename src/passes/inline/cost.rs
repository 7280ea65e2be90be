//! Which functions can be inlined, and which are worth it.
//!
//! Drivers inline what is left, so a copy must earn its size by what it lets the caller simplify:
//! above all the variables that a call keeps in memory.

use spirv::{FunctionControl, Op, StorageClass};

use crate::ir::{Flags, Function, Memory, Module, Region, Traits};
use crate::options::Goal;
use crate::passes::Context;

/// `OpFunction`, its first label, its return and `OpFunctionEnd`.
const FRAME_SIZE: usize = 4;
/// A variable, a store and a load in the caller, and an access in the callee.
const POINTER_COST: usize = 4;
const DISCARD_COST: usize = 32;
/// How many instructions `-O` will add to the module to be rid of one function.
const SPEED_ALLOWANCE: usize = 16;
/// The same for a function that asks to be inlined.
const HINT_ALLOWANCE: usize = 2000;

/// The same when everything is to be inlined. It stops a call tree that doubles at each level.
const EXHAUSTIVE_ALLOWANCE: usize = 500_000;

pub fn is_possible(module: &Module, function: &Function) -> bool {
    let result = module[function.id].ty;
    let can_merge_results = module[result].is(Flags::PLAIN) || module[result].op == Op::TypeVoid;
    !control(module, function).contains(FunctionControl::DONT_INLINE)
        && !function.params.iter().any(|&param| module[param].is(Flags::PINNED))
        && (can_merge_results || returns_only_at_end(module, &function.body))
}

/// Whether to copy an optimized function to each of its `sites`.
pub fn pays(module: &Module, context: &Context, function: &Function, sites: usize) -> bool {
    let size = function.body.size(module) - 1;
    let is_variable = |&&param: &&_| module.storage_class(param) == Some(StorageClass::Function);
    let summary = context.facts.summary(function.id);
    let privates = ((summary.reads | summary.writes) & Memory::PRIVATE).bits().count_ones().min(4) as usize;
    let call_cost = 1 + POINTER_COST * (function.params.iter().filter(is_variable).count() + privates);
    // A discard can be hoisted only in the entry point.
    let call_cost = call_cost
        + if summary.has(Traits::CHANGES_LANES) && context.options.goal == Goal::Speed {
            DISCARD_COST
        } else {
            0
        };
    let allowance = match context.options.goal {
        _ if context.options.inline_all => EXHAUSTIVE_ALLOWANCE,
        Goal::Size => 0,
        Goal::Speed if control(module, function).contains(FunctionControl::INLINE) => HINT_ALLOWANCE,
        Goal::Speed => SPEED_ALLOWANCE,
    };
    sites * size <= size + FRAME_SIZE + function.params.len() + sites * call_cost + allowance
}

fn control(module: &Module, function: &Function) -> FunctionControl {
    FunctionControl::from_bits_truncate(module.literals(function.id)[0])
}

pub fn returns_only_at_end(module: &Module, body: &Region) -> bool {
    let mut returns = 0;
    body.for_each_region(&mut |region| returns += usize::from(module[region.end].is_return()));
    returns == 1 && module[body.end].is_return()
}
