//! Identities of wrapping integer arithmetic and of bit operations.
//!
//! Casts between signed and unsigned stay, though SPIR-V does not need them: naga does.

use spirv::Op;

use super::{Outcome, Rules};
use crate::ir::{Components, GlslOp, Id, Scalar};

impl Rules<'_> {
    pub(super) fn integer(&mut self) -> Outcome {
        let (op, glsl) = (self.module[self.id].op, self.module[self.id].glsl);
        match (op, self.module.args(self.id)) {
            (Op::Bitcast, &[value]) => self.bitcast(value),
            (Op::SNegate | Op::Not, &[value]) => {
                self.operands_of(value, op).and_then(|[inner]| self.same_as(inner))
            }
            (Op::ExtInst, &[a, b]) if a == b => match glsl? {
                GlslOp::UMin | GlslOp::SMin | GlslOp::UMax | GlslOp::SMax => self.same_as(a),
                _ => None,
            },
            (_, &[a, b]) => {
                let (scalar, _) = self.module.numeric(self.ty).filter(|(scalar, _)| scalar.is_integer())?;
                self.binary(op, scalar, [a, b])
            }
            _ => None,
        }
    }

    fn bitcast(&mut self, value: Id) -> Outcome {
        if self.module[value].ty == self.ty {
            return self.same_as(value);
        }
        let [inner] = self.operands_of(value, Op::Bitcast)?;
        self.module.numeric(self.ty).and(self.module.numeric_of(inner))?;
        self.same_as(inner)
    }

    fn binary(&mut self, op: Op, scalar: Scalar, operands: [Id; 2]) -> Outcome {
        use Op::*;
        let is_commutative = matches!(op, IAdd | IMul | BitwiseAnd | BitwiseOr | BitwiseXor);
        let [a, b] = if is_commutative { self.constant_last(operands) } else { operands };
        let is_shift = matches!(op, ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic);
        let ones = scalar.mask();
        match (op, self.module.splat_bits(a), self.module.splat_bits(b)) {
            (IAdd | ISub | BitwiseOr | BitwiseXor, _, Some(0)) | (IMul | UDiv | SDiv, _, Some(1)) => {
                self.same_as(a)
            }
            (_, _, Some(0)) | (_, Some(0), _) if is_shift => self.same_as(a),
            (IMul | BitwiseAnd, _, Some(0)) | (UMod | SRem | SMod, _, Some(1)) => self.constant(0),

            (BitwiseAnd, _, Some(bits)) if self.possible_bits(scalar, a) & !bits == 0 => self.same_as(a),
            (BitwiseOr, _, Some(bits)) if bits == ones => self.constant(ones),
            (BitwiseXor, _, Some(bits)) if bits == ones => self.regroup(Not, &[a]),
            (IMul, _, Some(bits)) if bits == ones => self.regroup(SNegate, &[a]),
            (ISub, Some(0), _) => self.regroup(SNegate, &[b]),
            (ISub | BitwiseXor, ..) if a == b => self.constant(0),
            (BitwiseAnd | BitwiseOr, ..) if a == b => self.same_as(a),
            (_, _, Some(distance)) if is_shift => self.shifted_twice(op, scalar, a, distance),
            (IAdd | ISub, ..) if self.module.is_constant(b) => self.offset_twice(a),
            (IAdd, ..) => self.sum(a, b).or_else(|| self.sum(b, a)),
            (ISub, ..) => self.difference(a, b),
            _ if is_commutative => self.applied_twice(op, a, b),
            _ => None,
        }
    }

    /// The bits that may be set in some component of `value`.
    fn possible_bits(&self, scalar: Scalar, value: Id) -> u64 {
        let op = self.module[value].op;
        let distance = self.operands_of(value, op).and_then(|[_, distance]| self.module.splat_bits(distance));
        match (op, distance.filter(|&distance| distance < scalar.width.into())) {
            (Op::ShiftRightLogical, Some(distance)) => scalar.mask() >> distance,
            (Op::ShiftLeftLogical, Some(distance)) => scalar.mask() << distance & scalar.mask(),
            _ => scalar.mask(),
        }
    }

    fn sum(&mut self, a: Id, b: Id) -> Outcome {
        if let Some([negated]) = self.operands_of(b, Op::SNegate) {
            return self.regroup(Op::ISub, &[a, negated]);
        }
        let [whole, part] = self.operands_of(a, Op::ISub)?;
        if part == b { self.same_as(whole) } else { None }
    }

    fn difference(&mut self, a: Id, b: Id) -> Outcome {
        if let Some([negated]) = self.operands_of(b, Op::SNegate) {
            return self.regroup(Op::IAdd, &[a, negated]);
        }
        match self.operands_of(a, Op::IAdd)? {
            [kept, removed] | [removed, kept] if removed == b => self.same_as(kept),
            _ => None,
        }
    }

    /// `value` as some other value plus a constant.
    fn as_offset(&self, value: Id) -> Option<(Id, Components)> {
        if let Some([base, offset]) = self.operands_of(value, Op::ISub) {
            return Some((
                base,
                self.module.components(offset)?.iter().map(|bits| bits.wrapping_neg()).collect(),
            ));
        }
        let [base, offset] = self.constant_last(self.operands_of(value, Op::IAdd)?);
        Some((base, self.module.components(offset)?))
    }

    fn offset_twice(&mut self, inner: Id) -> Outcome {
        let ((base, first), (_, second)) = (self.as_offset(inner)?, self.as_offset(self.id)?);
        self.combine(Op::IAdd, base, &first, &second)
    }

    fn applied_twice(&mut self, op: Op, inner: Id, constant: Id) -> Outcome {
        let [base, first] = self.constant_last(self.operands_of(inner, op)?);
        self.combine(op, base, &self.module.components(first)?, &self.module.components(constant)?)
    }

    fn combine(&mut self, op: Op, base: Id, first: &[u64], second: &[u64]) -> Outcome {
        let apply = |(&a, &b): (&u64, &u64)| match op {
            Op::IAdd => a.wrapping_add(b),
            Op::IMul => a.wrapping_mul(b),
            Op::BitwiseAnd => a & b,
            Op::BitwiseOr => a | b,
            _ => a ^ b,
        };
        let combined: Components = first.iter().zip(second).map(apply).collect();
        let constant = self.module.numeric_constant(self.ty, &combined);
        self.regroup(op, &[base, constant])
    }

    fn shifted_twice(&mut self, op: Op, scalar: Scalar, inner: Id, second: u64) -> Outcome {
        let inner_op = self.module[inner].op;
        let [base, first] = self.operands_of(inner, inner_op)?;
        let (first, width) = (self.module.splat_bits(first)?, u64::from(scalar.width));
        if first >= width || second >= width {
            return None;
        }
        let (op, operand) = match (inner_op, op) {
            (Op::ShiftRightArithmetic, Op::ShiftRightArithmetic) => (op, (first + second).min(width - 1)),
            _ if inner_op == op && first + second >= width => return self.constant(0),
            _ if inner_op == op => (op, first + second),
            (Op::ShiftLeftLogical, Op::ShiftRightLogical) if first == second => {
                (Op::BitwiseAnd, scalar.mask() >> first)
            }
            (Op::ShiftRightLogical, Op::ShiftLeftLogical) if first == second => {
                (Op::BitwiseAnd, scalar.mask() << first)
            }
            _ => return None,
        };
        let operand = self.module.splat(self.ty, operand);
        self.regroup(op, &[base, operand])
    }
}
