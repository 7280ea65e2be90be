//! Identities of booleans, comparisons and selects.
//!
//! A select never becomes `OpLogicalAnd` or `OpLogicalOr`: it hides a poison operand, and they do not.

use smallvec::SmallVec;
use spirv::Op;

use super::{Outcome, Rewrite, Rules};
use crate::ir::{Effects, Flags, Id, Literals, Traits};
use crate::passes::fold::{self, Constant};

impl Rules<'_> {
    pub(super) fn logic(&mut self) -> Outcome {
        let op = self.module[self.id].op;
        match (op, self.module.args(self.id)) {
            (Op::Select, &[condition, yes, no]) => self.select(condition, yes, no),
            (Op::LogicalNot, &[value]) => self.negation(value),
            (Op::Any | Op::All, &[vector]) => self.splat_source(vector).map(Rewrite::Value),
            (_, &[a, b]) if inverse(op).is_some() || matches!(op, Op::LogicalAnd | Op::LogicalOr) => {
                self.relation(op, a, b)
            }
            _ => None,
        }
    }

    fn negation(&mut self, value: Id) -> Outcome {
        if let Some([inner]) = self.operands_of(value, Op::LogicalNot) {
            return self.same_as(inner);
        }
        let op = self.module[value].op;
        let operands: [Id; 2] = self.operands_of(value, op)?;
        if self.module[value].is(Flags::FAST_MATH_MODE | Flags::NO_CONTRACTION) {
            return None;
        }
        self.regroup(inverse(op)?, &operands)
    }

    fn relation(&mut self, op: Op, a: Id, b: Id) -> Outcome {
        use Op::*;
        let is_commutative = Effects::of(&self.module[self.id]).has(Traits::COMMUTATIVE);
        let [a, b] = if is_commutative { self.constant_last([a, b]) } else { [a, b] };
        let are_opposite =
            self.operands_of(a, LogicalNot) == Some([b]) || self.operands_of(b, LogicalNot) == Some([a]);
        match (op, self.module.splat_bits(b)) {
            (LogicalAnd | LogicalEqual, Some(1)) | (LogicalOr | LogicalNotEqual, Some(0)) => self.same_as(a),
            (LogicalEqual, Some(0)) | (LogicalNotEqual, Some(1)) => self.regroup(LogicalNot, &[a]),
            (LogicalAnd | ULessThan, Some(0)) => self.constant(0),
            (LogicalOr, Some(1)) | (UGreaterThanEqual, Some(0)) => self.constant(1),
            (LogicalAnd | LogicalOr, _) if a == b => self.same_as(a),
            (LogicalAnd | LogicalOr, _) if are_opposite => self.constant((op == LogicalOr).into()),
            _ if a != b => None,
            (
                LogicalEqual | IEqual | ULessThanEqual | SLessThanEqual | UGreaterThanEqual
                | SGreaterThanEqual,
                _,
            ) => self.constant(1),
            (LogicalNotEqual | INotEqual | ULessThan | SLessThan | UGreaterThan | SGreaterThan, _) => {
                self.constant(0)
            }
            _ => None,
        }
    }

    fn select(&mut self, condition: Id, yes: Id, no: Id) -> Outcome {
        match self.module.splat_bits(condition) {
            Some(bits) => return self.same_as(if bits == 1 { yes } else { no }),
            None if yes == no || self.module.is_undef(no) => return self.same_as(yes),
            None if self.module.is_undef(yes) => return self.same_as(no),
            None => {}
        }
        if let Some(picks) = self.module.components(condition) {
            let count = picks.len() as u32;
            let picks: Literals =
                (0..).zip(picks).map(|(lane, bit)| if bit == 1 { lane } else { count + lane }).collect();
            return self.turn_into(Op::VectorShuffle, &[yes, no], &picks);
        }
        if let Some([inverted]) = self.operands_of(condition, Op::LogicalNot) {
            return self.turn_into(Op::Select, &[inverted, no, yes], &[]);
        }
        if self.module[condition].ty == self.ty {
            let known =
                |arm: Id, bits| if arm == condition { Some(bits) } else { self.module.splat_bits(arm) };
            match (known(yes, 1), known(no, 0)) {
                (Some(1), Some(0)) => return self.same_as(condition),
                (Some(0), Some(1)) => return self.regroup(Op::LogicalNot, &[condition]),
                _ => {}
            }
        }
        let taken = |arm: Id, side: usize| match self.operands_of::<3>(arm, Op::Select) {
            Some(inner) if inner[0] == condition => inner[side],
            _ => arm,
        };
        let (yes, no) = (taken(yes, 1), taken(no, 2));
        let scalar = self.splat_source(condition).filter(|_| self.module.header.at_least(1, 4));
        self.turn_into(Op::Select, &[scalar.unwrap_or(condition), yes, no], &[])
    }

    /// `f(c ? 1 : 2, 3)` becomes `c ? f(1, 3) : f(2, 3)`, with both sides folded.
    pub(super) fn fold_into_select(&mut self) -> Outcome {
        let args = self.module.args(self.id);
        let mut variables = args.iter().filter(|&&arg| !self.module.is_constant(arg));
        let (&select, None) = (variables.next()?, variables.next()) else { return None };
        let [condition, yes, no] = self.operands_of(select, Op::Select)?;
        let (_, count) = self.module.numeric(self.ty)?;
        if self.module.numeric_of(select)?.1 != count
            || !Effects::of(&self.module[self.id]).has(Traits::COMPONENTWISE)
        {
            return None;
        }
        // How the input was written must not decide how an invariant float is rounded.
        let precision = fold::precision(self.module, self.context, self.id);
        let evaluate = |arm: Id| {
            let operand = |&arg: &Id| Constant::of(self.module, if arg == select { arm } else { arg });
            let operands: SmallVec<[Constant; 3]> = args.iter().map(operand).collect::<Option<_>>()?;
            fold::evaluate(self.module, self.id, &operands, precision)
        };
        let [yes, no] =
            [evaluate(yes)?, evaluate(no)?].map(|arm| self.module.numeric_constant(self.ty, &arm.components));
        self.regroup(Op::Select, &[condition, yes, no])
    }
}

/// The comparison that is true exactly when `op` is false, NaN included. An ordered one gets none:
/// naga reads the unordered ones as ordered, and Metal needs an extra test for them.
fn inverse(op: Op) -> Option<Op> {
    use Op::*;
    Some(match op {
        LogicalEqual => LogicalNotEqual,
        LogicalNotEqual => LogicalEqual,
        IEqual => INotEqual,
        INotEqual => IEqual,
        ULessThan => UGreaterThanEqual,
        UGreaterThanEqual => ULessThan,
        UGreaterThan => ULessThanEqual,
        ULessThanEqual => UGreaterThan,
        SLessThan => SGreaterThanEqual,
        SGreaterThanEqual => SLessThan,
        SGreaterThan => SLessThanEqual,
        SLessThanEqual => SGreaterThan,
        FUnordNotEqual => FOrdEqual,
        FUnordEqual => FOrdNotEqual,
        FUnordGreaterThanEqual => FOrdLessThan,
        FUnordLessThanEqual => FOrdGreaterThan,
        FUnordGreaterThan => FOrdLessThanEqual,
        FUnordLessThan => FOrdGreaterThanEqual,
        _ => return None,
    })
}
