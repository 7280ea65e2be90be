//! The instructions that only make or move words.

use smallvec::SmallVec;
use spirv::{Decoration, Op};

use super::code::Inst;
use super::machine::{Failure, Machine};
use super::number::{Kind, Scalar, mix};
use super::types::{COOPERATIVE_LENGTH, Shape};
use super::word::{Marks, Source, Word};
use super::world::{Hint, Space};

impl Machine<'_> {
    /// Returns false for any other instruction.
    #[inline]
    pub fn composite(&mut self, inst: &Inst, lanes: &[usize]) -> bool {
        use Op::*;
        let (code, result) = (self.code, inst.result);
        let operand = |position: usize| code.value(inst.ids[position]);
        let constant = |this: &mut Self, word| this.fill(result.slot, result.count, lanes, word);
        match inst.op {
            Undef => constant(self, Word::UNDEFINED),
            ConstantNull | ConstantFalse => constant(self, Word::constant(0)),
            ConstantTrue => constant(self, Word::constant(1)),
            Constant => constant(self, Word::constant(inst.number())),
            CooperativeMatrixLengthKHR | CooperativeMatrixLengthNV => {
                constant(self, Word::live(COOPERATIVE_LENGTH.into()))
            }
            SpecConstant | SpecConstantTrue | SpecConstantFalse => {
                let word = self.specialization(inst);
                constant(self, word)
            }
            CopyObject | CopyLogical | ExpectKHR => {
                self.copy(result.slot, operand(0).slot, result.count, lanes)
            }
            CompositeConstruct
            | ConstantComposite
            | SpecConstantComposite
            | CompositeConstructReplicateEXT
            | ConstantCompositeReplicateEXT
            | SpecConstantCompositeReplicateEXT => {
                // One constituent fills a cooperative matrix, or a replicated composite.
                let mut filled = 0;
                for part in inst
                    .ids
                    .iter()
                    .cycle()
                    .map(|&id| code.value(id))
                    .take(inst.ids.len().max(result.count as usize))
                {
                    let count = part.count.min(result.count - filled);
                    self.copy(result.slot + filled, part.slot, count, lanes);
                    filled += count;
                }
            }
            CompositeExtract => match code.types.part(operand(0).ty, &inst.literals) {
                Some(first) => self.copy(result.slot, operand(0).slot + first, result.count, lanes),
                None => constant(self, Word::UNDEFINED),
            },
            CompositeInsert => {
                self.copy(result.slot, operand(1).slot, result.count, lanes);
                if let Some(first) = code.types.part(result.ty, &inst.literals) {
                    self.copy(result.slot + first, operand(0).slot, operand(0).count, lanes);
                }
            }
            VectorShuffle => {
                let [a, b] = [0, 1].map(operand);
                for (slot, &pick) in (result.slot..).zip(&inst.literals) {
                    match pick {
                        _ if pick < a.count => self.copy(slot, a.slot + pick, 1, lanes),
                        _ if pick - a.count < b.count => self.copy(slot, b.slot + pick - a.count, 1, lanes),
                        _ => self.fill(slot, 1, lanes, Word::UNDEFINED),
                    }
                }
            }
            Transpose => {
                let columns = code.types.length(result.ty);
                let rows = result.count / columns;
                for word in 0..result.count {
                    self.copy(
                        result.slot + word,
                        operand(0).slot + word % rows * columns + word / rows,
                        1,
                        lanes,
                    );
                }
            }
            VectorExtractDynamic | VectorInsertDynamic => self.index_vector(inst, lanes),
            Select => self.select(inst, lanes),
            Bitcast | ConvertUToPtr | ConvertPtrToU => self.bitcast(inst, inst.ids[0], lanes),
            _ => return false,
        }
        true
    }

    /// It keeps its default until steering wants another value.
    fn specialization(&mut self, inst: &Inst) -> Word {
        let (scalar, default) = (inst.result.scalar, self.code.constant(inst.id).unwrap_or(0));
        match self.code.module.decoration(inst.id, None, Decoration::SpecId) {
            Some(number) if scalar.bits <= 32 && !self.plan.fixed_constants.contains(&number) => {
                let address = Space::Resource.region(mix(Op::SpecConstant as u64, number.into()));
                let word = self.world.cell_or(address, scalar, inst.site, |_| default as u32);
                Word { bits: word.bits & scalar.mask(), ..word }
            }
            _ => Word::constant(default),
        }
    }

    fn index_vector(&mut self, inst: &Inst, lanes: &[usize]) {
        let [vector, index] = [inst.ids[0], inst.ids[inst.ids.len() - 1]].map(|id| self.code.value(id));
        for &lane in lanes {
            let (word, slot) = (self.get(index.slot, lane), inst.result.slot);
            if word.bits >= vector.count.into() {
                self.wish_below(inst, lane, word, index.scalar, vector.count);
                self.fail(lane, Failure::OutOfBounds, inst);
            } else if word.is_undefined() {
                self.fail(lane, Failure::UndefinedAddress, inst);
            } else if inst.op == Op::VectorExtractDynamic {
                self.set(
                    slot,
                    lane,
                    self.get(vector.slot + word.bits as u32, lane).with(word.marks & Marks::LIVE),
                );
            } else {
                self.copy(slot, vector.slot, vector.count, &[lane]);
                self.set(slot + word.bits as u32, lane, self.first(inst.ids[1], lane));
            }
        }
    }

    fn select(&mut self, inst: &Inst, lanes: &[usize]) {
        let [conditions, yes, no] = [0, 1, 2].map(|position| self.code.value(inst.ids[position]));
        for component in 0..inst.result.count {
            let slot = inst.result.slot + component;
            for &lane in lanes {
                let condition = self.get(conditions.slot + component.min(conditions.count - 1), lane);
                let [yes, no] = [yes, no].map(|it| self.get(it.slot + component, lane));
                let mut word = if condition.bits == 1 { yes } else { no };
                if condition.is_undefined()
                    && (yes.bits != no.bits || yes.is_undefined() || no.is_undefined())
                {
                    word.marks |= Marks::UNDEFINED;
                }
                if condition.source != Source::FIXED {
                    word.source = Source::slot(slot);
                }
                self.set(slot, lane, word);
            }
        }
        self.wish_for_other_choice(inst, lanes);
    }

    pub fn bitcast(&mut self, inst: &Inst, id: u32, lanes: &[usize]) {
        let (from, to) = (self.code.value(id), inst.result);
        let is_pointer = |ty| matches!(self.code.types[ty].shape, Shape::Pointer { .. });
        if from.scalar.bits == to.scalar.bits {
            let keeps_marks = from.scalar.is_float() == to.scalar.is_float() || is_pointer(to.ty);
            for component in 0..to.count {
                for &lane in lanes {
                    let word = self.get(from.slot + component, lane);
                    let own = Word::derived(word.bits, to.slot + component, &[word.as_bits()]);
                    self.set(to.slot + component, lane, if keeps_marks { word } else { own });
                }
            }
        } else {
            let (wide, narrow) = (u32::from(from.scalar.bits), u32::from(to.scalar.bits));
            for &lane in lanes {
                for component in 0..to.count {
                    let (first, last) = (component * narrow / wide, ((component + 1) * narrow - 1) / wide);
                    let parts: SmallVec<[Word; 4]> = (first..=last.min(from.count - 1))
                        .map(|it| self.get(from.slot + it, lane).as_bits())
                        .collect();
                    let joined =
                        parts.iter().rev().fold(0u128, |all, part| all << wide | u128::from(part.bits));
                    let bits = (joined >> (component * narrow % wide)) as u64 & to.scalar.mask();
                    self.set(to.slot + component, lane, Word::derived(bits, to.slot + component, &parts));
                }
            }
        }
        match (from.scalar.kind, to.scalar) {
            (Kind::Unsigned | Kind::Signed, Scalar::F32) => self.learn(id, lanes, Hint::Float),
            (Kind::Unsigned | Kind::Signed, Scalar::F16) => self.learn(id, lanes, Hint::Halves),
            _ => {}
        }
    }
}
