//! Float identities. By default only those that give the same bits for every operand, NaN,
//! infinity and negative zero included. Precise and invariant arithmetic gets none.

use spirv::Op;

use super::{Outcome, Rules};
use crate::ir::{Flags, GlslOp, Id, Number, Scalar};
use crate::passes::fold::{self, Precision};

const STRICT: Flags = Flags::NO_CONTRACTION.union(Flags::INVARIANT).union(Flags::FAST_MATH_MODE);

impl Rules<'_> {
    pub(super) fn float(&mut self) -> Outcome {
        use Op::*;
        let inst = self.module[self.id];
        let is_relevant =
            matches!(inst.op, FAdd | FSub | FMul | FDiv | FNegate | VectorTimesScalar | Transpose | ExtInst);
        // In that mode an identity operation flushes its operand.
        if !is_relevant || inst.is(STRICT) || self.context.facts.flushes_denormals {
            return None;
        }
        let may_be_inexact = self.context.options.fast_math && !self.context.facts.controls_floats;
        match (inst.op, self.module.args(self.id)) {
            (FNegate | Transpose, &[value]) => {
                self.relaxed_operands(value, inst.op).and_then(|[inner]| self.same_as(inner))
            }
            (ExtInst, _) => self.extended(inst.glsl?, may_be_inexact),
            (op, &[a, b]) => {
                let (scalar, _) =
                    self.module.numeric(self.ty).filter(|(scalar, _)| scalar.number == Number::Float)?;
                let [a, b] = if matches!(op, FAdd | FMul) { self.constant_last([a, b]) } else { [a, b] };
                self.exact(op, scalar, a, b)
                    .or_else(|| may_be_inexact.then(|| self.inexact(op, scalar, a, b))?)
            }
            _ => None,
        }
    }

    /// The operands of an `op` that may itself be rearranged.
    fn relaxed_operands<const N: usize>(&self, value: Id, op: Op) -> Option<[Id; N]> {
        self.operands_of(value, op).filter(|_| !self.module[value].is(STRICT))
    }

    fn splat_value(&self, id: Id) -> Option<f64> {
        let bits = self.module.splat_bits(id)?;
        Some(self.module.numeric_of(id)?.0.float_value(bits))
    }

    fn exact(&mut self, op: Op, scalar: Scalar, a: Id, b: Id) -> Outcome {
        use Op::*;
        match (op, self.module.splat_bits(b)) {
            (FSub, Some(0)) => return self.same_as(a),
            (FAdd, Some(bits)) if bits == scalar.sign_bit() => return self.same_as(a),
            (FMul | FDiv | VectorTimesScalar, Some(bits)) if scalar.float_value(bits) == 1.0 => {
                return self.same_as(a);
            }
            _ => {}
        }
        match (op, self.relaxed_operands(a, FNegate), self.relaxed_operands(b, FNegate)) {
            (FAdd, _, Some([negated])) => self.turn_into(FSub, &[a, negated], &[]),
            (FAdd, Some([negated]), _) => self.turn_into(FSub, &[b, negated], &[]),
            (FSub, _, Some([negated])) => self.turn_into(FAdd, &[a, negated], &[]),
            (FMul | FDiv | VectorTimesScalar, Some([a]), Some([b])) => self.turn_into(op, &[a, b], &[]),
            (FMul | FDiv | VectorTimesScalar, Some([a]), None) => {
                let negated = self
                    .module
                    .components(b)?
                    .iter()
                    .map(|bits| bits ^ scalar.sign_bit())
                    .collect::<Vec<_>>();
                let negated = self.module.numeric_constant(self.module[b].ty, &negated);
                self.turn_into(op, &[a, negated], &[])
            }
            (FMul, ..) => match (self.splat_source(a), self.splat_source(b)) {
                (_, Some(factor)) => self.turn_into(VectorTimesScalar, &[a, factor], &[]),
                (Some(factor), _) => self.turn_into(VectorTimesScalar, &[b, factor], &[]),
                _ => None,
            },
            _ => None,
        }
    }

    fn inexact(&mut self, op: Op, scalar: Scalar, a: Id, b: Id) -> Outcome {
        use Op::*;
        let is_zero = |id| self.splat_value(id) == Some(0.0);
        match op {
            FAdd | FSub if is_zero(b) => self.same_as(a),
            FSub if is_zero(a) => self.turn_into(FNegate, &[b], &[]),
            FMul | VectorTimesScalar if is_zero(a) || is_zero(b) => self.constant(0),
            FSub if a == b => self.constant(0),
            FDiv => {
                let divisors = self.module.components(b)?;
                let reciprocal = |&bits: &u64| {
                    let reciprocal = scalar.float_bits(scalar.float_value(bits).recip());
                    let size = scalar.float_value(reciprocal).abs();
                    (1e-4..1e4).contains(&size).then_some(reciprocal)
                };
                let reciprocals = divisors.iter().map(reciprocal).collect::<Option<Vec<_>>>()?;
                let factor = self.module.numeric_constant(self.ty, &reciprocals);
                self.turn_into(FMul, &[a, factor], &[])
            }
            FAdd | FMul => {
                let [base, first] = self.constant_last(self.relaxed_operands(a, op)?);
                let operands = [fold::Constant::of(self.module, first)?, fold::Constant::of(self.module, b)?];
                let combined = fold::evaluate(self.module, self.id, &operands, Precision::Rounded)?;
                let combined = self.module.numeric_constant(self.ty, &combined.components);
                self.regroup(op, &[base, combined])
            }
            _ => None,
        }
    }

    fn extended(&mut self, op: GlslOp, may_be_inexact: bool) -> Outcome {
        use GlslOp::*;
        let is_rounding = |op| matches!(op, Some(Floor | Ceil | Trunc | Round | RoundEven));
        match (op, self.module.args(self.id)) {
            (_, &[value]) if self.module[value].is(Flags::UNMODELLED) => None,
            (FAbs, &[value]) if self.module[value].glsl == Some(FAbs) => self.same_as(value),
            (FAbs, &[value]) => {
                [self.module.args_mut(self.id)[0]] = self.relaxed_operands(value, Op::FNegate)?;
                Some(super::Rewrite::InPlace)
            }
            (_, &[value]) if is_rounding(Some(op)) && is_rounding(self.module[value].glsl) => {
                self.same_as(value)
            }
            (FMin | FMax | NMin | NMax, &[a, b]) if a == b => self.same_as(a),
            (FMix, &[a, _, weight]) if may_be_inexact && self.splat_value(weight) == Some(0.0) => {
                self.same_as(a)
            }
            (FMix, &[_, b, weight]) if may_be_inexact && self.splat_value(weight) == Some(1.0) => {
                self.same_as(b)
            }
            (Pow, &[base, power]) if may_be_inexact => match self.splat_value(power)? {
                1.0 => self.same_as(base),
                2.0 => self.turn_into(Op::FMul, &[base, base], &[]),
                _ => None,
            },
            _ => None,
        }
    }
}
