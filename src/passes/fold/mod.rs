//! Constant folding.
//!
//! A fold gives a result that the device could have given. Whatever SPIR-V leaves undefined, such
//! as a division by zero or a shift by the width, is left for the device.

mod float;
mod integer;
mod trip;
mod vector;

use smallvec::SmallVec;
use spirv::{Decoration, Op};

pub use trip::Trip;

use super::Context;
use crate::ir::known::allows_rearranging;
use crate::ir::{Components, Effects, Flags, Id, Inst, Module, Number, Scalar, Shape, Traits};

/// A scalar, a vector, or a matrix column by column.
#[derive(Clone)]
pub struct Constant {
    pub scalar: Scalar,
    pub components: Components,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    /// Only float results that need no rounding, and so are the same on every device.
    Exact,
    /// Any result within Vulkan's precision.
    Rounded,
}

impl Constant {
    pub fn of(module: &Module, id: Id) -> Option<Self> {
        if let Shape::Matrix { column, .. } = module.shape_of(id) {
            let columns = module
                .args(id)
                .iter()
                .map(|&column| module.components(column))
                .collect::<Option<Vec<_>>>()?;
            let components: Components = columns.into_iter().flatten().collect();
            return (!components.is_empty())
                .then_some(Self { scalar: module.numeric(column)?.0, components });
        }
        Some(Self { components: module.components(id)?, scalar: module.numeric_of(id)?.0 })
    }

    /// A scalar stands for every component.
    fn component(&self, index: usize) -> Value {
        Value { scalar: self.scalar, bits: self.components[index.min(self.components.len() - 1)] }
    }
}

/// One component.
#[derive(Clone, Copy)]
struct Value {
    scalar: Scalar,
    bits: u64,
}

pub fn precision(module: &Module, context: &Context, id: Id) -> Precision {
    let is_precise_by_mode = if module[id].is(Flags::FAST_MATH_MODE) {
        let mode =
            module.annotations(id).find_map(|note| note.parameters_of(Decoration::FPFastMathMode)?.first());
        !mode.is_some_and(|&mode| allows_rearranging(mode))
    } else {
        module.numeric_of(id).is_some_and(|(scalar, _)| module.demands.precise_widths & scalar.width != 0)
    };
    let is_strict = is_precise_by_mode
        || module[id].is(Flags::NO_CONTRACTION | Flags::INVARIANT)
        || context.facts.rounds_toward_zero;
    if is_strict { Precision::Exact } else { Precision::Rounded }
}

/// The constant that `id` computes, if its operands are constants.
#[inline]
pub fn fold(module: &mut Module, context: &Context, id: Id) -> Option<Id> {
    let args = module.args(id);
    if args.is_empty() || !args.iter().all(|&arg| module.is_constant(arg)) || !module.is_plain(id) {
        return None;
    }
    let operands: SmallVec<[Constant; 3]> =
        args.iter().map(|&arg| Constant::of(module, arg)).collect::<Option<_>>()?;
    let result = evaluate(module, id, &operands, precision(module, context, id))?;
    Some(module.numeric_constant(module[id].ty, &result.components))
}

/// What `id` would compute from these operands.
pub fn evaluate(module: &Module, id: Id, operands: &[Constant], precision: Precision) -> Option<Constant> {
    let inst = &module[id];
    let (scalar, count) = module.numeric(inst.ty).filter(|_| !inst.is(Flags::PINNED))?;
    let components = if Effects::of(inst).has(Traits::COMPONENTWISE) {
        let component = |index| {
            let values: SmallVec<[Value; 4]> =
                operands.iter().map(|operand| operand.component(index)).collect();
            evaluate_component(inst, scalar, &values, precision).map(|bits| bits & scalar.mask())
        };
        (0..count).map(component).collect::<Option<_>>()?
    } else {
        vector::evaluate(inst, scalar, count, operands, precision)?
    };
    (components.len() == count).then_some(Constant { scalar, components })
}

fn evaluate_component(inst: &Inst, result: Scalar, values: &[Value], precision: Precision) -> Option<u64> {
    match values {
        [condition, yes, no] if inst.op == Op::Select => {
            Some(if condition.bits == 1 { yes.bits } else { no.bits })
        }
        [first, ..] if first.scalar.number == Number::Float || result.number == Number::Float => {
            float::evaluate(inst, result, values, precision)
        }
        _ => integer::evaluate(inst, result, values),
    }
}
