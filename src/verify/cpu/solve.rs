//! Finds the change of input that gives a value other bits, by going back through what computed it.
//!
//! For `scale * 2.0 > limit` to be true, with `scale` at 0.3 and `limit` at 5: the comparison wants its
//! left side at 6, say; of its guesses for `scale`, the product finds that 3 comes closest; and `scale` was
//! loaded from a cell, which becomes 3. A wrong guess only wastes a run, so nothing here has to be exact.

use smallvec::SmallVec;
use spirv::{GlslStd450Op as Glsl, Op};

use super::code::{Inst, Set};
use super::machine::Machine;
use super::number::{Kind, Scalar, fraction, mix};
use super::word::{Origin, Source, Word};
use super::{arithmetic, extended};

/// How many values one search may visit.
const FUEL: u32 = 96;

#[derive(Clone, Copy)]
pub struct Change {
    pub address: u64,
    pub cell: usize,
    pub bits: u32,
    /// The bits that matter. Two wishes can share a word of flags.
    pub mask: u32,
}

pub struct Solver<'a> {
    machine: &'a Machine<'a>,
    lane: usize,
    luck: u64,
    fuel: u32,
    is_bitwise: bool,
    changes: SmallVec<[Change; 2]>,
}

type Operand = (Word, Scalar);

impl<'a> Solver<'a> {
    pub fn solve(
        machine: &'a Machine<'a>,
        lane: usize,
        luck: u64,
        word: Word,
        scalar: Scalar,
        wanted: u64,
    ) -> Option<SmallVec<[Change; 2]>> {
        let mut solver =
            Self { machine, lane, luck, fuel: FUEL, is_bitwise: false, changes: SmallVec::new() };
        (solver.want((word, scalar), wanted) && !solver.changes.is_empty()).then_some(solver.changes)
    }

    fn roll(&mut self) -> u64 {
        self.luck = mix(self.luck, 1);
        self.luck
    }

    /// Tries each of `count` ways, from a random one on.
    fn any(&mut self, count: usize, mut attempt: impl FnMut(&mut Self, usize) -> bool) -> bool {
        let start = self.roll() as usize % count.max(1);
        (0..count).any(|turn| {
            let (changes, is_bitwise) = (self.changes.len(), self.is_bitwise);
            let is_solved = attempt(self, (start + turn) % count);
            self.changes.truncate(if is_solved { usize::MAX } else { changes });
            self.is_bitwise = is_bitwise;
            is_solved
        })
    }

    fn want_real(&mut self, operand: Operand, value: f64) -> bool {
        value.abs() < 1e9 && self.want(operand, operand.1.encode(value))
    }

    fn want(&mut self, (word, scalar): Operand, wanted: u64) -> bool {
        let wanted = wanted & scalar.mask();
        if word.bits == wanted || self.fuel == 0 {
            return word.bits == wanted;
        }
        self.fuel -= 1;
        match word.source.origin() {
            Origin::Fixed => false,
            Origin::Cell(position) => {
                let cell = self.machine.world.cells[position];
                let (old, mask) = (u64::from(cell.bits) & scalar.mask(), scalar.mask() as u32);
                let bits = match scalar.kind {
                    _ if old == word.bits => wanted,
                    Kind::Float => {
                        scalar.nearest(scalar.real(old) + scalar.real(wanted) - scalar.real(word.bits))
                    }
                    _ => old.wrapping_add(wanted).wrapping_sub(word.bits),
                };
                let bits = cell.bits & !mask | bits as u32 & mask;
                self.changes.push(Change {
                    address: cell.address,
                    cell: position,
                    bits,
                    mask: if self.is_bitwise { bits ^ cell.bits } else { mask },
                });
                scalar.bits <= 32
            }
            // A later trip of a loop may have put another value there.
            Origin::Slot(slot) if self.machine.get(slot, self.lane).bits != word.bits => false,
            Origin::Slot(slot) => {
                let inst = self.machine.code.owner(slot);
                self.invert(inst, slot - inst.result.slot, word, wanted)
            }
        }
    }

    fn operand(&self, id: u32, component: u32) -> Operand {
        let value = self.machine.code.value(id);
        (self.machine.get(value.slot + component.min(value.count.max(1) - 1), self.lane), value.scalar)
    }

    fn invert(&mut self, inst: &Inst, component: u32, now: Word, wanted: u64) -> bool {
        use Op::*;
        let (code, op, to) = (self.machine.code, inst.op, inst.result.scalar);
        if op == ExtInst {
            let glsl = Glsl::from_u32(inst.literals[0]).filter(|_| code.sets[&inst.ids[0]] == Set::Glsl);
            return glsl.is_some_and(|it| self.invert_extended(inst, it, component, now, wanted));
        }
        let operands: SmallVec<[Operand; 4]> =
            inst.ids.iter().map(|&id| self.operand(id, component)).collect();
        let Some(&first) = operands.first() else { return false };
        let count = code.value(inst.ids[0]).count;
        match op {
            LogicalAnd | LogicalOr | Any | All => {
                let parts = if operands.len() == 2 {
                    operands
                } else {
                    (0..count).map(|it| self.operand(inst.ids[0], it)).collect()
                };
                match (wanted == 1) == matches!(op, LogicalAnd | All) {
                    true => parts.iter().all(|&part| self.want(part, wanted)),
                    false => self.any(parts.len(), |this, part| this.want(parts[part], wanted)),
                }
            }
            Select => {
                let (chosen, other) = if first.0.bits == 1 { (1, 2) } else { (2, 1) };
                self.any(2, |this, way| match way {
                    0 => this.want(operands[chosen], wanted),
                    _ => {
                        this.want(first, first.0.bits ^ 1)
                            && (this.want(operands[other], wanted) || to != Scalar::BOOL)
                    }
                })
            }
            Bitcast => first.1.bits == to.bits && self.want(first, wanted),
            ConvertFToS | ConvertFToU => self.want_real(first, to.value(wanted) + 0.25),
            ConvertSToF | ConvertUToF if to.real(wanted) > to.real(now.bits) => {
                self.want_real(first, to.real(wanted).ceil())
            }
            ConvertSToF | ConvertUToF | FConvert | UConvert | SConvert => {
                self.want_real(first, to.value(wanted))
            }
            BitFieldUExtract | BitFieldSExtract => {
                self.is_bitwise = true;
                let inserted = arithmetic::bit_field(
                    BitFieldInsert,
                    to,
                    [first.0.bits, wanted, operands[1].0.bits, operands[2].0.bits],
                );
                inserted.is_some_and(|bits| self.want(first, bits))
            }
            Dot | MatrixTimesVector | VectorTimesMatrix => {
                let terms = code.value(inst.ids[usize::from(op == MatrixTimesVector)]).count;
                self.any(2 * terms as usize, |this, way| {
                    let term = way as u32 / 2;
                    let places = match op {
                        MatrixTimesVector => [term * inst.result.count + component, term],
                        _ => [term, component * terms + term],
                    };
                    let [own, other] =
                        [way % 2, 1 - way % 2].map(|side| this.operand(inst.ids[side], places[side]));
                    this.want_real(
                        own,
                        to.real(own.0.bits) + (to.real(wanted) - to.real(now.bits)) / to.real(other.0.bits),
                    )
                })
            }
            _ if first.1.is_float() && to == Scalar::BOOL => {
                self.any(operands.len(), |this, side| this.compare_floats(op, &operands, side, wanted == 1))
            }
            _ if first.1.is_float() => {
                self.invert_real(&operands, now, wanted, |it| arithmetic::float(op, it[0], it[1]))
            }
            _ => self.any(operands.len().min(2), |this, side| {
                this.invert_integer(op, &operands, side, to, now, wanted)
            }),
        }
    }

    fn compare_floats(&mut self, op: Op, operands: &[Operand], side: usize, wanted: bool) -> bool {
        let (scalar, Some(other)) = (operands[0].1, operands.get(1 - side)) else { return false };
        let other = scalar.real(other.0.bits);
        let margin = (other.abs() + 0.5) * (0.05 + fraction(self.roll()));
        let guesses = [other + margin, other * 0.5, other - margin, other];
        let holds = |own| {
            arithmetic::float_test(
                op,
                if side == 0 { own } else { other },
                if side == 0 { other } else { own },
            )
        };
        let start = self.roll() as usize % 2 * 2;
        let mut in_order = [0, 1 + start / 2, 2 - start / 2, 3].into_iter().map(|it| guesses[it]);
        in_order
            .find(|&it| holds(it) == Some(wanted))
            .is_some_and(|guess| self.want_real(operands[side], guess))
    }

    /// Takes the guess for one operand that brings the result closest.
    fn invert_real(
        &mut self,
        operands: &[Operand],
        now: Word,
        wanted: u64,
        compute: impl Fn([f64; 3]) -> Option<f64>,
    ) -> bool {
        let scalar = operands[0].1;
        let reals: [f64; 3] =
            std::array::from_fn(|it| operands.get(it).map_or(0.0, |it| it.1.real(it.0.bits)));
        let (goal, now) = (scalar.real(wanted), scalar.real(now.bits));
        self.any(operands.len().min(3), |this, side| {
            if operands[side].0.source == Source::FIXED {
                return false;
            }
            let at = |own| {
                compute(std::array::from_fn(|it| if it == side { own } else { reals[it] }))
                    .unwrap_or(f64::NAN)
            };
            let (own, other) = (reals[side], reals[usize::from(side == 0)]);
            let along_slope = own + (goal - now) * 0.125 / (at(own + 0.125) - now);
            let guesses = [
                goal,
                along_slope,
                -goal,
                goal * goal,
                1.0 / (goal * goal),
                other / goal,
                libm::exp2(goal),
                libm::log2(goal),
                libm::pow(goal, 1.0 / other),
                goal.ceil(),
                other,
                other + 1.0,
                other - 1.0,
            ];
            let miss = |guess: f64| (at(guess) - goal).abs();
            let best = guesses
                .into_iter()
                .filter(|&it| miss(it) < (now - goal).abs() || now.is_nan() && !miss(it).is_nan())
                .reduce(|a, b| if miss(b) < miss(a) { b } else { a });
            best.is_some_and(|guess| this.want_real(operands[side], guess))
        })
    }

    fn invert_integer(
        &mut self,
        op: Op,
        operands: &[Operand],
        side: usize,
        to: Scalar,
        now: Word,
        wanted: u64,
    ) -> bool {
        let (scalar, own) = (operands[side].1, operands[side].0.bits);
        let other = operands.get(1 - side).map_or(0, |it| it.0.bits);
        let at = |own| {
            let (a, b) = if side == 0 { (own, other) } else { (other, own) };
            Some(arithmetic::integer(op, operands[0].1, a, b)?.ok()? & to.mask())
        };
        let margin = [1, 1 + self.roll() % 4, 16 + self.roll() % 48][self.roll() as usize % 3];
        let (shift, divisor) = (other as u32 % 64, other.max(1));
        let guesses: &[u64] = match op {
            _ if to == Scalar::BOOL => {
                &[other.wrapping_add(margin), other / (1 + margin), other, other.wrapping_sub(1), own ^ 1]
            }
            // Where the mask cannot give the wanted bits, any other result may do.
            Op::BitwiseAnd if wanted & other == now.bits => &[own ^ (other & other.wrapping_neg())],
            Op::BitwiseAnd => &[own & !other | wanted & other],
            Op::ShiftRightLogical | Op::ShiftRightArithmetic if side == 0 => {
                &[wanted << shift | own & ((1 << shift) - 1)]
            }
            _ => &[
                wanted,
                wanted.wrapping_sub(other),
                wanted.wrapping_add(other),
                other.wrapping_sub(wanted),
                wanted / divisor,
                wanted.div_ceil(divisor),
                wanted.wrapping_mul(other),
                wanted ^ other,
                wanted >> shift,
                !wanted,
                wanted.wrapping_neg(),
                wanted.trailing_zeros().into(),
                0,
                1,
            ],
        };
        self.is_bitwise |= op == Op::BitwiseAnd;
        let miss = |bits: u64| to.signed(bits).abs_diff(to.signed(wanted));
        let scored = guesses.iter().filter_map(|&it| Some((miss(at(it & scalar.mask())?), it)));
        let best = scored
            .filter(|it| it.0 < miss(now.bits) || op == Op::BitwiseAnd && it.1 != own)
            .min_by_key(|it| it.0);
        best.is_some_and(|(_, guess)| self.want(operands[side], guess))
    }

    fn invert_extended(&mut self, inst: &Inst, op: Glsl, component: u32, now: Word, wanted: u64) -> bool {
        let (ids, to) = (&inst.ids[1..], inst.result.scalar);
        let operands: SmallVec<[Operand; 4]> = ids.iter().map(|&id| self.operand(id, component)).collect();
        let (first, real) = (operands[0], |it: Operand| it.1.real(it.0.bits));
        match op {
            Glsl::Length | Glsl::Distance => self.any(ids.len(), |this, side| {
                let ratio = to.real(wanted).max(0.0) / to.real(now.bits);
                let solved = (0..this.machine.code.value(ids[0]).count).filter(|&part| {
                    let own = this.operand(ids[side], part);
                    let centre = ids.get(1 - side).map_or(0.0, |&id| real(this.operand(id, part)));
                    let scaled =
                        if ratio.is_finite() { (real(own) - centre) * ratio } else { to.real(wanted) };
                    this.want_real(own, centre + scaled)
                });
                solved.count() > 0
            }),
            Glsl::Normalize | Glsl::Reflect => self.want_real(first, to.real(wanted) * 4.0),
            Glsl::UnpackHalf2x16 | Glsl::UnpackUnorm4x8 | Glsl::UnpackUnorm2x16 => {
                let width = u64::from(32 / inst.result.count);
                let part = match op {
                    Glsl::UnpackHalf2x16 => Scalar::F16.nearest(to.real(wanted)),
                    _ => (to.real(wanted).clamp(0.0, 1.0) * ((1 << width) - 1) as f64).round() as u64,
                };
                self.is_bitwise = true;
                let packed = arithmetic::bit_field(
                    Op::BitFieldInsert,
                    first.1,
                    [first.0.bits, part, width * u64::from(component), width],
                );
                packed.is_some_and(|bits| self.want(first, bits))
            }
            _ if first.1 != to && (first.1.is_float() || to.is_float()) => false,
            _ if to.is_float() => self.invert_real(&operands, now, wanted, |reals| extended::real(op, reals)),
            Glsl::FindILsb | Glsl::FindUMsb | Glsl::FindSMsb => self.want(first, 1 << (wanted % 32)),
            _ => operands.iter().take(2).filter(|&&it| self.want(it, wanted)).count() > 0,
        }
    }
}
