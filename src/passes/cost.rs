//! Rough costs on a GPU, which works on one component at a time.

use crate::ir::{Cost, Id, Module};

/// A matrix, a struct or an array counts as this many components.
const AGGREGATE: usize = 16;

fn components(module: &Module, value: Id) -> usize {
    module.numeric_of(value).map_or(AGGREGATE, |(_, count)| count)
}

/// In simple operations on one component.
pub fn work(module: &Module, id: Id) -> usize {
    match module.opcode(id).row().cost {
        Cost::PerResult(factor) => usize::from(factor) * components(module, id),
        Cost::PerOperand => module.args(id).first().map_or(0, |&operand| components(module, operand)),
        Cost::Flat => 1,
    }
}

/// How many registers a value holds while it is alive.
pub fn registers(module: &Module, value: Id) -> usize {
    if module.is_global(value) || !module.is_plain(value) { 0 } else { components(module, value) }
}

#[inline]
pub fn is_free(module: &Module, id: Id) -> bool {
    matches!(module.opcode(id).row().cost, Cost::PerResult(0))
}
