//! Images. A texel that is fetched, read or written is a piece of memory, and a sample is a stand-in.

use spirv::{ExecutionModel, Op};

use super::code::{Inst, Value};
use super::machine::{Failure, Machine};
use super::memory::Access;
use super::number::{Kind, mix};
use super::types::Shape;
use super::word::{Marks, Word};
use super::world::site_of_word;

/// The image operands, from `Bias` to `MinLod`, that help to choose a texel.
const CHOOSING_OPERANDS: u32 = 0xff;

pub fn takes_derivatives(inst: &Inst) -> bool {
    inst.syntax.name.ends_with("ImplicitLod") || inst.op == Op::ImageQueryLod
}

impl Machine<'_> {
    /// Returns false for any other instruction.
    pub fn image(&mut self, inst: &Inst, lanes: &[usize]) -> bool {
        let (code, ids, result) = (self.code, &inst.ids[..], inst.result);
        match inst.op {
            Op::SampledImage | Op::Image => {
                self.componentwise(result, ids, lanes, |_, _, [image, sampler]| {
                    let both = if inst.op == Op::Image { 0 } else { sampler.bits << 32 };
                    Word::marked(
                        both | image.bits & 0xffff_ffff,
                        (image.marks | sampler.marks) & Marks::CHOSEN,
                    )
                })
            }
            Op::ImageFetch | Op::ImageRead | Op::ImageWrite => self.texels(inst, lanes),
            Op::ImageTexelPointer => {
                let (pointer, ty) = (code.value(ids[0]), code.types.pointee(code.value(ids[0]).ty));
                for &lane in lanes {
                    let mut image = Word::UNDEFINED;
                    if let Some(pointer) = self.pointer(inst, pointer, 1, lane) {
                        self.read(inst, pointer, ty, lane, |_, _, word| image = word);
                    }
                    let address = self.texel(image, ty, [&ids[1..2], &ids[2..]], lane);
                    self.set(result.slot, lane, address);
                }
            }
            _ if inst.syntax.name.starts_with("Image") && code.value(ids[0]).scalar.kind == Kind::Handle => {
                self.use_descriptor(inst, ids[0], lanes);
                self.sample(inst, lanes);
            }
            _ => return false,
        }
        true
    }

    /// A coordinate may have more components than its image has axes.
    pub fn coordinate(&self, image_type: u32, id: u32) -> Value {
        let value = self.code.value(id);
        match self.code.types[image_type].shape {
            Shape::Image { coordinates, .. } => Value { count: value.count.min(coordinates), ..value },
            _ => value,
        }
    }

    /// The address of a texel, from its coordinate and the other operands that choose it.
    fn texel(&mut self, image: Word, ty: u32, [coordinate, others]: [&[u32]; 2], lane: usize) -> Word {
        let coordinate = self.coordinate(ty, coordinate[0]);
        let (mut place, mut hash, mut marks) = ([0; 4], 0, image.marks);
        let values = std::iter::once(coordinate).chain(others.iter().map(|&id| self.code.value(id)));
        let numbers = values.flat_map(|value| {
            self.words(value, lane).map(move |word| (word, value.scalar.signed(word.bits)))
        });
        for (position, (word, number)) in numbers.enumerate() {
            marks |= word.marks & Marks::INHERITED;
            place.get_mut(position).into_iter().for_each(|it| *it = number);
            hash ^= if number == 0 { 0 } else { mix(position as u64, number as u64) };
        }
        if matches!(self.code.types[ty].shape, Shape::Image { is_attachment: true, .. }) {
            hash = mix(hash, lane as u64);
        }
        let address = image.bits << 32 | hash >> 37 << 5;
        self.world.texels.insert(address, place);
        Word::marked(address, marks)
    }

    fn texels(&mut self, inst: &Inst, lanes: &[usize]) {
        let (code, writes) = (self.code, inst.op == Op::ImageWrite);
        let (image, value) =
            (code.value(inst.ids[0]), if writes { code.value(inst.ids[2]) } else { inst.result });
        let choosing = inst.literals.first().map_or(0, |mask| (mask & CHOOSING_OPERANDS).count_ones());
        let others = &inst.ids[2 + usize::from(writes)..][..choosing as usize];
        self.use_descriptor(inst, inst.ids[0], lanes);
        for &lane in lanes {
            let texel = self.texel(self.get(image.slot, lane), image.ty, [&inst.ids[1..2], others], lane);
            for component in 0..value.count {
                let (address, slot) = (texel.bits + u64::from(component % 4) * 8, value.slot + component);
                let access =
                    Access { lane, address, scalar: value.scalar, site: inst.site, is_atomic: false };
                match (writes, texel.is_undefined()) {
                    (true, _) if self.record.is_helper[lane] => {}
                    (true, true) => self.fail(lane, Failure::UndefinedAddress, inst),
                    (true, false) => {
                        let word = self.get(slot, lane);
                        self.record.memory.write(access, word)
                    }
                    (false, true) => self.set(slot, lane, Word::UNDEFINED),
                    (false, false) => {
                        let word = self
                            .record
                            .memory
                            .read(self.world, Access { site: site_of_word(inst.site, component), ..access });
                        self.set(slot, lane, word);
                    }
                }
            }
        }
    }

    /// An implicit level of detail depends on the coordinates of the whole quad.
    fn sample(&mut self, inst: &Inst, lanes: &[usize]) {
        let has_quads =
            self.code.entry.stage == ExecutionModel::Fragment || self.plan.lanes.is_multiple_of(4);
        if !takes_derivatives(inst) || !has_quads {
            return self.stand_in_with(inst, &inst.ids, lanes, |_, _| Word::default());
        }
        let coordinate = self.coordinate(self.code.value(inst.ids[0]).ty, inst.ids[1]);
        self.stand_in_with(inst, &inst.ids, lanes, |this, lane| {
            let slopes = (0..coordinate.count)
                .map(|it| this.slopes(coordinate.slot + it, coordinate.scalar, lane, lanes));
            let sum: Option<f64> = slopes.map(|it| it.map(|[x, y]| x + 2.0 * y)).sum();
            sum.map_or(Word::UNDEFINED, |sum| Word::constant(sum.to_bits()))
        });
    }
}
