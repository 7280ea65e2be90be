//! Stands in for what no optimizer reasons about: samples, ray queries, traces, and opcodes yet to come.
//!
//! The operands are summed up in one number, the *phase*. It is continuous in the floats among them, so a
//! rounding stays a rounding. Each word of the result is a wave over the phase, plus a *dial*: a cell of the
//! world, which steering can turn. An instruction with effects is also an event, which both shaders must have.

use smallvec::SmallVec;
use spirv::{Decoration, Op, StorageClass};

use super::code::{Inst, Value};
use super::machine::{Event, Fate, Machine};
use super::number::{Kind, Scalar, fraction, mix};
use super::word::{Marks, Word};
use super::world::{Space, site_of_word};
use crate::binary;

/// Whether an instruction that the executor does not model may do more than give a result.
pub fn has_effects(inst: &Inst) -> bool {
    inst.result.count == 0 || matches!(inst.op, Op::RayQueryProceedKHR | Op::ReportIntersectionKHR)
}

type Operands = Vec<(Word, Scalar)>;

impl Machine<'_> {
    pub fn stand_in(&mut self, inst: &Inst, lanes: &[usize]) {
        for &id in inst.ids.iter().filter(|&&id| self.code.value(id).scalar.kind == Kind::Handle) {
            self.use_descriptor(inst, id, lanes);
        }
        let ids: SmallVec<[u32; 12]> = inst.ids.iter().copied().chain(self.numbered_payload(inst)).collect();
        self.stand_in_with(inst, &ids, lanes, |_, _| Word::default());
    }

    /// NVIDIA's instructions name their payload by its location.
    fn numbered_payload(&self, inst: &Inst) -> Option<u32> {
        let class = match inst.op {
            Op::TraceNV | Op::TraceMotionNV => StorageClass::RayPayloadKHR,
            Op::ExecuteCallableNV => StorageClass::CallableDataKHR,
            _ => return None,
        };
        let (module, location) = (self.code.module, self.code.module.integer(*inst.ids.last()?));
        let mut variables = self.code.variables.iter().filter(|it| it.class == Some(class)).map(|it| it.id);
        variables.find(|&id| module.decoration(id, None, Decoration::Location) == location)
    }

    /// `extra` gives the bits of a 64-bit float that the result depends on too.
    pub fn stand_in_with(
        &mut self,
        inst: &Inst,
        ids: &[u32],
        lanes: &[usize],
        extra: impl Fn(&Self, usize) -> Word,
    ) {
        let scalars =
            if inst.result.count == 0 { Vec::new() } else { self.code.types.scalars(inst.result.ty) };
        // The literals of an image instruction are a mask, which only says what its ids are.
        let literals = inst.literals.iter().filter(|_| !inst.syntax.name.starts_with("Image"));
        let name = literals.fold(inst.syntax.opcode.into(), |hash, &word| mix(hash, word.into()));
        let mut operands = Operands::new();
        for &lane in lanes {
            operands.clear();
            operands.push((extra(self, lane), Scalar::F64));
            self.gather(inst, ids, lane, &mut operands);
            let subject = operands.iter().find(|it| it.1.kind == Kind::Handle).map_or(0, |it| it.0.bits);
            let phase = phase(name, &operands);
            for (component, &scalar) in (0..).zip(&scalars) {
                let word = self.answer(inst, mix(name, subject), component, scalar, phase);
                self.set(inst.result.slot + component, lane, word);
            }
            if has_effects(inst) {
                operands[0] = (Word::constant(name), Scalar::new(Kind::Pointer, 64));
                self.take_effect(inst, ids, lane, &operands, phase);
            }
        }
    }

    fn gather(&mut self, inst: &Inst, ids: &[u32], lane: usize, operands: &mut Operands) {
        let code = self.code;
        for (position, &id) in ids.iter().enumerate() {
            let mut value = code.value(id);
            if position == 1 && inst.syntax.name.starts_with("Image") && !inst.syntax.name.contains("Proj") {
                value = self.coordinate(code.value(ids[0]).ty, id);
            }
            if value.count == 0 {
                let text = code
                    .module
                    .find(id)
                    .filter(|it| it.op == Op::String)
                    .map(|it| binary::string(&it.operands));
                let hash = text.map(|it| it.bytes().fold(0, |hash, byte| mix(hash, byte.into())));
                operands.extend(hash.map(|it| (Word::constant(it), Scalar::new(Kind::Pointer, 64))));
            } else if code.types.class(value.ty).is_some() {
                self.gather_pointee(inst, value, lane, operands);
            } else if value.count == 1 {
                operands.push((self.get(value.slot, lane), value.scalar));
            } else {
                operands.extend(self.words(value, lane).zip(code.types.scalars(value.ty)));
            }
        }
    }

    /// Where a lane's own variable lies is of no meaning, and differs between the modules.
    fn gather_pointee(&mut self, inst: &Inst, pointer: Value, lane: usize, operands: &mut Operands) {
        let ty = self.code.types.pointee(pointer.ty);
        let Some(address) = self.pointer(inst, pointer, self.code.types[ty].count, lane) else { return };
        let space = Space::of(address.bits);
        if !matches!(space, Space::Registers | Space::Scratch) {
            operands.push((Word::constant(address.bits), Scalar::new(Kind::Pointer, 64)));
        }
        if ty != 0 && space != Space::Scratch && self.code.types[ty].count <= 1 << 12 {
            let scalars = self.code.types.scalars(ty);
            self.read(inst, address, ty, lane, |_, position, word| match scalars[position as usize] {
                // An object that is yet to be initialized has no past.
                scalar if scalar.kind == Kind::Opaque && word.is_undefined() => {
                    operands.push((Word::default(), scalar))
                }
                // A payload is often left undefined, and still comes back with values.
                scalar if has_effects(inst) && scalar.kind != Kind::Opaque => {
                    operands.push((word.with(Marks::PAYLOAD), scalar))
                }
                scalar => operands.push((word, scalar)),
            });
        }
    }

    fn take_effect(
        &mut self,
        inst: &Inst,
        ids: &[u32],
        lane: usize,
        operands: &Operands,
        phase: Option<f64>,
    ) {
        let (code, mut words) = (self.code, operands.clone());
        if matches!(inst.op, Op::EmitVertex | Op::EmitStreamVertex) {
            if code.hands_on {
                let vertex = self.vertex_of(lane);
                self.record.emitted[lane].push(vertex);
            }
            for variable in code.variables.iter().filter(|it| it.is_read_out() || it.is_hidden) {
                let value = Value {
                    slot: variable.slot + 1,
                    count: code.types[variable.ty].count,
                    ..Value::default()
                };
                if !variable.is_hidden {
                    words.extend(self.words(value, lane).zip(code.types.scalars(variable.ty)));
                }
                self.fill(value.slot, value.count, &[lane], Word::UNDEFINED);
            }
        }
        if !self.record.is_helper[lane] {
            self.record.events[lane].push(Event { site: inst.site, words });
        }
        let pointers =
            ids.iter().map(|&id| code.value(id)).filter(|it| may_be_overwritten(code.types.class(it.ty)));
        for (pointer, ty) in
            pointers.map(|it| (self.get(it.slot, lane), code.types.pointee(it.ty))).collect::<Vec<_>>()
        {
            if self.record.fates[lane] == Fate::Running {
                let scalars = code.types.scalars(ty);
                let words: Vec<_> = (0..)
                    .zip(scalars)
                    .map(|(word, scalar)| self.answer(inst, 0, word, scalar, phase))
                    .collect();
                self.write(inst, pointer, ty, lane, |_, position| words[position as usize]);
            }
        }
    }

    fn answer(&mut self, inst: &Inst, name: u64, component: u32, scalar: Scalar, phase: Option<f64>) -> Word {
        let Some(phase) = phase else { return Word::UNDEFINED };
        let name = mix(name, component.into());
        let dial =
            self.world.scalar(Space::Resource.region(name), scalar, site_of_word(inst.site, component));
        let bits = match scalar.kind {
            Kind::Opaque => (phase.fract() + fraction(name)).to_bits(),
            Kind::Float => {
                let (turn, height) =
                    (phase * (0.5 + fraction(name)), [0.5, 1.5, 0.1][(self.world.seed % 3) as usize]);
                scalar.nearest(scalar.real(dial.bits) + height * ((turn - turn.round()).abs() - 0.05))
            }
            Kind::Handle | Kind::Pointer => self.world.number(mix(name, phase.to_bits()), scalar),
            _ => dial.bits.wrapping_add(mix(name, (phase * 64.0) as i64 as u64) % 4) & scalar.mask(),
        };
        Word { bits, ..dial }
    }
}

fn may_be_overwritten(class: Option<StorageClass>) -> bool {
    use StorageClass::*;
    matches!(
        class,
        Some(
            Function
                | Private
                | RayPayloadKHR
                | IncomingRayPayloadKHR
                | CallableDataKHR
                | IncomingCallableDataKHR
                | HitObjectAttributeNV
                | HitObjectAttributeEXT
        )
    )
}

/// `None` if an operand is undefined.
fn phase(name: u64, operands: &Operands) -> Option<f64> {
    let mut phase = fraction(mix(name, 0));
    for (position, &(word, scalar)) in (1..).zip(operands) {
        let value = match scalar.kind {
            _ if word.is(Marks::PAYLOAD) => continue,
            _ if word.is_undefined() => return None,
            Kind::Float | Kind::Opaque => squash(scalar.real(word.bits)),
            _ => fraction(mix(position, word.bits)) * 8.0,
        };
        phase += value * (1.0 + fraction(mix(name, position)));
    }
    Some(phase)
}

/// Close to a logarithm, and the same on every machine.
fn squash(value: f64) -> f64 {
    let size = (1.0 + value.abs().min(1e30)).to_bits() - 1f64.to_bits();
    if value.is_nan() { 0.0 } else { (size as f64 / (1u64 << 52) as f64).copysign(value) }
}
