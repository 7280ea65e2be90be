//! Runs the core's arithmetic, logic and conversions.

use smallvec::{SmallVec, smallvec};
use spirv::{Decoration, Op};

use super::arithmetic::{self, Failure as NoResult};
use super::code::{Inst, Value};
use super::machine::{Failure, Hazard, Machine};
use super::number::Scalar;
use super::types::Shape;
use super::word::{Marks, Word};
use super::world::Hint;

pub type Reals = SmallVec<[f64; 16]>;

impl Machine<'_> {
    /// Returns false for any other instruction.
    pub fn calculate(&mut self, inst: &Inst, lanes: &[usize]) -> bool {
        use Op::*;
        let (op, ids, result) = (inst.op, &inst.ids[..], inst.result);
        let Some(first) = ids.first().map(|&id| self.code.value(id)) else { return false };
        let (from, to) = (first.scalar, result.scalar);
        match op {
            FAdd => self.floats(inst, lanes, FAdd),
            FSub => self.floats(inst, lanes, FSub),
            FMul | VectorTimesScalar => self.floats(inst, lanes, FMul),
            MatrixTimesScalar if !to.is_float() => self.integers(inst, lanes, IMul),
            FConvert | ConvertSToF | ConvertUToF if first.count == result.count => {
                let rounding = self.code.rounding(inst.id);
                self.componentwise(result, ids, lanes, |this, _, &mut [a]| {
                    let value = match op {
                        FConvert => this.real(from, a),
                        ConvertSToF => arithmetic::widen(from.signed(a.bits).into(), to),
                        _ => arithmetic::widen(a.bits.into(), to),
                    };
                    this.round_as(to, value, rounding)
                })
            }
            ConvertFToS | ConvertFToU => self.componentwise(result, ids, lanes, |this, lane, &mut [a]| {
                let (bits, fits) = arithmetic::truncate(this.real(from, a), to, op == ConvertFToS);
                if !fits || a.is_undefined() {
                    this.note(Hazard::Conversion(lane), inst);
                }
                Word::constant(bits)
            }),
            Any | All => {
                for &lane in lanes {
                    let words: SmallVec<[Word; 4]> = self.words(first, lane).collect();
                    let decides = |word: &Word| word.bits == u64::from(op == Any);
                    let mut word =
                        Word::derived((words.iter().any(decides) == (op == Any)).into(), result.slot, &words);
                    if words.iter().any(|it| decides(it) && !it.is_undefined()) {
                        word.marks -= Marks::UNDEFINED;
                    }
                    self.set(result.slot, lane, word);
                }
            }
            BitFieldUExtract | BitFieldSExtract => {
                self.learn(ids[0], lanes, Hint::Packed);
                self.componentwise(result, ids, lanes, |_, _, [base, offset, count]| {
                    defined(arithmetic::bit_field(op, to, [base.bits, 0, offset.bits, count.bits]))
                })
            }
            BitFieldInsert => self.componentwise(result, ids, lanes, |_, _, operands: &mut [Word; 4]| {
                defined(arithmetic::bit_field(op, to, operands.map(|it| it.bits)))
            }),
            IAddCarry | ISubBorrow | UMulExtended | SMulExtended => {
                for half in 0..2 {
                    let part = Value { slot: result.slot + half * first.count, ..first };
                    self.componentwise(part, ids, lanes, |_, _, [a, b]| {
                        let (x, y) = (u128::from(a.bits), u128::from(b.bits));
                        let wide = match op {
                            IAddCarry => x + y,
                            ISubBorrow => x.wrapping_sub(y) & (u128::from(from.mask()) << 1 | 1),
                            UMulExtended => x * y,
                            _ => (i128::from(from.signed(a.bits)) * i128::from(from.signed(b.bits))) as u128,
                        };
                        Word::constant((wide >> (half * u32::from(from.bits))) as u64)
                    });
                }
            }
            Dot => self.reals(inst, ids, lanes, |it| smallvec![dot(&it[0], &it[1])]),
            VectorTimesMatrix => self.reals(inst, ids, lanes, |it| {
                it[1].chunks(it[0].len()).map(|column| dot(&it[0], column)).collect()
            }),
            MatrixTimesVector | MatrixTimesMatrix | OuterProduct => {
                let inner = if op == OuterProduct { 1 } else { self.code.types.length(first.ty) as usize };
                self.reals(inst, ids, lanes, |it| product(&it[0], &it[1], inner))
            }
            _ if arithmetic::integer(op, Scalar::U32, 1, 1).is_some() => self.integers(inst, lanes, op),
            _ if arithmetic::float(op, 1.0, 1.0).is_some() => self.floats(inst, lanes, op),
            _ if arithmetic::float_test(op, 1.0, 1.0).is_some() => {
                self.componentwise(result, ids, lanes, |this, _, &mut [a, b]| {
                    Word::constant(
                        (arithmetic::float_test(op, this.real(from, a), this.real(from, b)) == Some(true))
                            .into(),
                    )
                })
            }
            _ => return false,
        }
        true
    }

    #[inline(always)]
    fn floats(&mut self, inst: &Inst, lanes: &[usize], op: Op) {
        let scalar = inst.result.scalar;
        self.componentwise(inst.result, &inst.ids, lanes, |this, lane, &mut [a, b]| {
            let (x, y) = (this.real(scalar, a), this.real(scalar, b));
            let value = arithmetic::float(op, x, y).unwrap_or(f64::NAN);
            if !matches!(op, Op::FDiv | Op::FMod | Op::FRem) {
                return this.round(scalar, value);
            }
            if y == 0.0 {
                this.wish_to_avoid(inst, lane, b, scalar, scalar.nearest(0.75));
            }
            this.approximate(scalar, value, a.is(Marks::LIVE) || b.is(Marks::LIVE))
        });
    }

    fn integers(&mut self, inst: &Inst, lanes: &[usize], op: Op) {
        let scalar = self.code.value(inst.ids[0]).scalar;
        let promises = [Decoration::NoSignedWrap, Decoration::NoUnsignedWrap]
            .map(|it| self.code.module.decoration(inst.id, None, it).is_some());
        let divides = arithmetic::integer(op, scalar, 1, 0) == Some(Err(NoResult::Division));
        if matches!(op, Op::ShiftRightLogical | Op::BitwiseAnd)
            && matches!(self.code.types[inst.result.ty].shape, Shape::Scalar)
        {
            let reaches_high =
                |bits: u64| if op == Op::BitwiseAnd { bits >> 6 != 0 && bits & 1 == 0 } else { bits >= 6 };
            if self.code.constant(inst.ids[1]).is_some_and(reaches_high) {
                self.learn(inst.ids[0], lanes, Hint::Packed);
            }
        }
        self.componentwise(inst.result, &inst.ids, lanes, |this, lane, [a, b]| {
            if a.is_undefined() != b.is_undefined()
                && arithmetic::absorbs(op, scalar, if a.is_undefined() { b.bits } else { a.bits })
            {
                (a.marks, b.marks) = (a.marks - Marks::UNDEFINED, b.marks - Marks::UNDEFINED);
            }
            let wraps =
                || arithmetic::wraps(op, scalar, a.bits, b.bits).iter().zip(promises).any(|it| *it.0 && it.1);
            // An undefined operand may be one that wraps.
            if promises != [false; 2] && (a.is_undefined() || b.is_undefined() || wraps()) {
                this.note(Hazard::Wrap(lane), inst);
                return Word::UNDEFINED;
            }
            match arithmetic::integer(op, scalar, a.bits, b.bits) {
                Some(Ok(bits)) if !(divides && b.is_undefined()) => return Word::constant(bits),
                Some(Err(NoResult::ShiftTooFar)) => {
                    this.wish_below(inst, lane, *b, scalar, scalar.bits.into())
                }
                _ => {
                    this.wish_to_avoid(inst, lane, *b, scalar, 3);
                    this.fail(lane, Failure::Division, inst);
                }
            }
            Word::UNDEFINED
        });
    }

    /// Computes floats that each depend on all words of all operands.
    pub fn reals(&mut self, inst: &Inst, ids: &[u32], lanes: &[usize], compute: impl Fn(&[Reals]) -> Reals) {
        let values: SmallVec<[Value; 3]> = ids.iter().map(|&id| self.code.value(id)).collect();
        let mut operands: SmallVec<[Reals; 3]> = smallvec![Reals::new(); ids.len()];
        for &lane in lanes {
            let mut all = Word::default();
            for (reals, &value) in operands.iter_mut().zip(&values) {
                reals.clear();
                for word in self.words(value, lane) {
                    all = Word::derived(0, inst.result.slot, &[all, word]);
                    reals.push(self.real(value.scalar, word));
                }
            }
            for (slot, &value) in (inst.result.slot..).zip(&compute(&operands)) {
                let own = self.approximate(inst.result.scalar, value, all.is(Marks::LIVE));
                self.set(slot, lane, Word::derived(own.bits, slot, &[all]).with(own.marks));
            }
        }
    }
}

pub fn defined(bits: Option<u64>) -> Word {
    bits.map_or(Word::UNDEFINED, Word::constant)
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Both are lists of columns, and `a` has `inner` of them.
fn product(a: &[f64], b: &[f64], inner: usize) -> Reals {
    let rows = a.len() / inner;
    let cell = |row: usize, column: &[f64]| {
        column.iter().zip(a[row..].iter().step_by(rows)).map(|(b, a)| a * b).sum()
    };
    b.chunks(inner).flat_map(|column| (0..rows).map(move |row| cell(row, column))).collect()
}
