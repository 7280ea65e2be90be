//! Variables, pointers, loads, stores and atomics.

use smallvec::SmallVec;
use spirv::{Decoration, Op, StorageClass};

use super::arithmetic::{self, greatest, least};
use super::code::{Inst, Value};
use super::machine::{Failure, Hazard, Machine};
use super::memory::Access;
use super::number::{Kind, Scalar, mix};
use super::types::Shape;
use super::word::{Marks, MatrixLayout, Word};
use super::world::{Hint, Space, region_of, site_of_word};

impl Machine<'_> {
    /// Returns false for an opcode that is not about memory.
    #[inline]
    pub fn access(&mut self, inst: &Inst, lanes: &[usize]) -> bool {
        use Op::*;
        let (code, ids, result) = (self.code, &inst.ids[..], inst.result);
        let pointee = |id| code.types.pointee(code.value(id).ty);
        match inst.op {
            Variable => self.declare(inst.result.slot, pointee(inst.id), ids.first().copied(), lanes),
            UntypedVariableKHR => self.declare(inst.result.slot, ids[0], ids.get(1).copied(), lanes),
            Load => self.load(inst, ids[0], result, lanes),
            Store => self.store(inst, ids[0], code.value(ids[1]), lanes),
            CopyMemory | CopyMemorySized => self.copy_memory(inst, lanes),
            AccessChain | InBoundsAccessChain => self.chain(inst, pointee(ids[0]), ids, false, lanes),
            PtrAccessChain | InBoundsPtrAccessChain => self.chain(inst, pointee(ids[0]), ids, true, lanes),
            UntypedAccessChainKHR | UntypedInBoundsAccessChainKHR => {
                self.chain(inst, ids[0], &ids[1..], false, lanes)
            }
            UntypedPtrAccessChainKHR | UntypedInBoundsPtrAccessChainKHR => {
                self.chain(inst, ids[0], &ids[1..], true, lanes)
            }
            RawAccessChainNV => {
                self.componentwise(result, ids, lanes, |_, _, [base, stride, index, offset]| {
                    let offset = (stride.bits * index.bits + offset.bits) % (1 << 31);
                    Word { bits: base.bits + offset, ..*base }
                })
            }
            BufferPointerEXT => self
                .componentwise(result, ids, lanes, |_, _, [it]| Word::live(Space::Resource.region(it.bits))),
            ArrayLength | UntypedArrayLengthKHR => {
                for &lane in lanes {
                    let name = mix(self.first(ids[ids.len() - 1], lane).bits, inst.literals[0].into());
                    let length = self.world.scalar(Space::Resource.region(name), result.scalar, inst.site);
                    self.set(result.slot, lane, length);
                }
            }
            PtrEqual | PtrNotEqual => self.componentwise(result, ids, lanes, |_, _, [a, b]| {
                Word::constant(((a.bits == b.bits) == (inst.op == PtrEqual)).into())
            }),
            MemoryBarrier => self.record.memory.commit(lanes.iter().copied()),
            ControlBarrier => {
                self.record.memory.commit(lanes.iter().copied());
                self.record.memory.order_stores();
            }
            AtomicLoad
            | AtomicStore
            | AtomicExchange
            | AtomicCompareExchange
            | AtomicIIncrement
            | AtomicIDecrement
            | AtomicIAdd
            | AtomicISub
            | AtomicSMin
            | AtomicUMin
            | AtomicSMax
            | AtomicUMax
            | AtomicAnd
            | AtomicOr
            | AtomicXor
            | AtomicFAddEXT
            | AtomicFMinEXT
            | AtomicFMaxEXT => self.atomic(inst, lanes),
            _ => return false,
        }
        true
    }

    /// Starts the life of a variable in the registers.
    pub fn declare(&mut self, slot: u32, ty: u32, initializer: Option<u32>, lanes: &[usize]) {
        let count = self.code.types[ty].count;
        self.fill(slot, 1, lanes, Word::constant(u64::from(slot) + 1));
        match initializer {
            Some(value) => self.copy(slot + 1, self.code.value(value).slot, count, lanes),
            None => self.fill(slot + 1, count, lanes, Word::UNDEFINED),
        }
    }

    /// `ids` are the base and the indices. If `steps_over`, the first index goes to a neighbour of the base.
    fn chain(&mut self, inst: &Inst, base_type: u32, ids: &[u32], steps_over: bool, lanes: &[usize]) {
        let (code, slot) = (self.code, inst.result.slot);
        let Shape::Pointer { class, stride, .. } = code.types[code.value(ids[0]).ty].shape else { return };
        let has_descriptors = matches!(
            class,
            Some(StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::UniformConstant)
        );
        self.copy(slot, code.value(ids[0]).slot, 1, lanes);
        let mut ty = base_type;
        for (position, &id) in ids[1..].iter().enumerate() {
            let (value, shape) = (code.value(id), &code.types[ty].shape);
            let is_neighbour = steps_over && position == 0;
            let mut next = ty;
            for &lane in lanes {
                let (mut pointer, index) = (self.get(slot, lane), self.get(value.slot, lane));
                let in_registers = class != Some(StorageClass::PhysicalStorageBuffer)
                    && Space::of(pointer.bits) == Space::Registers;
                let number = value.scalar.signed(index.bits) as u64;
                pointer.marks |= index.marks & Marks::INHERITED;
                let distance = match shape {
                    _ if is_neighbour => {
                        let stride = if in_registers {
                            code.types[ty].count
                        } else {
                            stride.unwrap_or(code.types[ty].bytes)
                        };
                        number.wrapping_mul(stride.into())
                    }
                    Shape::Struct(members) => {
                        let member = members[number as usize];
                        (next, pointer.layout) = (member.ty, member.layout);
                        u64::from(if in_registers { member.first_word } else { member.offset })
                    }
                    &Shape::List(list) => {
                        next = list.element;
                        let inside = list.index(number);
                        if inside.is_none() {
                            pointer.marks |= Marks::OUT_OF_BOUNDS;
                            self.wish_below(inst, lane, index, value.scalar, list.length.unwrap_or(64));
                        }
                        match inside {
                            _ if has_descriptors && code.types[ty].is_resource => {
                                pointer = Word { bits: self.world.element(pointer.bits, number), ..pointer }
                                    .with(Marks::CHOSEN);
                                0
                            }
                            Some(index) if in_registers => index * u64::from(code.types[next].count),
                            Some(index) => index * u64::from(code.types.step(list, pointer.layout)),
                            None if in_registers => 0,
                            None => {
                                let is_device = class == Some(StorageClass::PhysicalStorageBuffer);
                                pointer.bits = self.world.outside(
                                    pointer.bits | if is_device { Space::DEVICE_BIT } else { 0 },
                                    number,
                                );
                                0
                            }
                        }
                    }
                    _ => 0,
                };
                self.set(slot, lane, Word { bits: pointer.bits.wrapping_add(distance), ..pointer });
            }
            ty = next;
        }
    }

    /// The pointer, if the lane may use it for `count` words.
    #[inline]
    pub fn pointer(&mut self, inst: &Inst, pointer: Value, count: u32, lane: usize) -> Option<Word> {
        let mut word = self.get(pointer.slot, lane);
        if self.code.types.class(pointer.ty) == Some(StorageClass::PhysicalStorageBuffer) {
            word.bits |= Space::DEVICE_BIT;
        }
        let is_outside = word.is(Marks::OUT_OF_BOUNDS);
        let failure = match Space::of(word.bits) {
            _ if word.is_undefined() => Failure::UndefinedAddress,
            Space::Registers if word.bits == 0 || word.bits + u64::from(count) > self.code.slots.into() => {
                Failure::OutOfBounds
            }
            _ if !is_outside => return Some(word),
            Space::Resource | Space::Device => {
                self.note(Hazard::BufferOverrun(lane), inst);
                return Some(word);
            }
            _ => Failure::OutOfBounds,
        };
        self.fail(lane, failure, inst);
        None
    }

    /// Notes which descriptors the lanes use, and whether they differ though nothing says so.
    pub fn use_descriptor(&mut self, inst: &Inst, id: u32, lanes: &[usize]) {
        let value = self.code.value(id);
        let identity = |word: Word| {
            if value.scalar.kind == Kind::Handle { word.bits.rotate_left(32) } else { region_of(word.bits) }
        };
        let (mut first, mut last) = (None, None);
        for &lane in lanes {
            let word = self.get(value.slot, lane);
            if !word.is(Marks::CHOSEN)
                || word.is(Marks::OUT_OF_BOUNDS)
                || last.replace(identity(word)) == Some(identity(word))
            {
                continue;
            }
            let region = region_of(identity(word));
            self.note(Hazard::Descriptor(region), inst);
            if *first.get_or_insert(identity(word)) != identity(word)
                && self.code.module.decoration(id, None, Decoration::NonUniform).is_none()
            {
                self.note(Hazard::Divergence(self.world.root(region)), inst);
            }
        }
    }

    /// Calls `visit` with each word that the pointer leads to.
    pub fn read(
        &mut self,
        inst: &Inst,
        pointer: Word,
        ty: u32,
        lane: usize,
        mut visit: impl FnMut(&mut Self, u32, Word),
    ) {
        let code = self.code;
        if Space::of(pointer.bits) == Space::Registers {
            let live = pointer.marks & Marks::LIVE;
            return (0..code.types[ty].count)
                .for_each(|it| visit(self, it, self.get(pointer.bits as u32 + it, lane).with(live)));
        }
        let mut position = 0;
        code.types.for_each_scalar(ty, pointer.bits, pointer.layout, &mut |address, scalar| {
            let word = match scalar.kind {
                Kind::Handle => {
                    let index = (address - region_of(address)) / u64::from(scalar.bytes());
                    let region = self.world.element(region_of(address), index);
                    // Raw HLSL may copy a whole array, and choose later.
                    let is_one_of_many = code.types[ty].count > 1;
                    Word::live(region >> 32).with(if is_one_of_many {
                        Marks::CHOSEN
                    } else {
                        pointer.marks & Marks::CHOSEN
                    })
                }
                _ => self.record.memory.read(
                    self.world,
                    Access {
                        lane,
                        address,
                        scalar,
                        site: site_of_word(inst.site, position),
                        is_atomic: false,
                    },
                ),
            };
            visit(self, position, word);
            position += 1;
        });
    }

    /// Stores what `word` gives for each position.
    pub fn write(
        &mut self,
        inst: &Inst,
        pointer: Word,
        ty: u32,
        lane: usize,
        word: impl Fn(&Self, u32) -> Word,
    ) {
        let code = self.code;
        if Space::of(pointer.bits) == Space::Registers {
            return (0..code.types[ty].count)
                .for_each(|it| self.set(pointer.bits as u32 + it, lane, word(self, it)));
        }
        let mut position = 0;
        code.types.for_each_scalar(ty, pointer.bits, pointer.layout, &mut |address, scalar| {
            let access = Access { lane, address, scalar, site: inst.site, is_atomic: false };
            if !self.record.is_helper[lane] {
                let word = word(self, position);
                self.record.memory.write(access, word);
            }
            position += 1;
        });
    }

    fn load(&mut self, inst: &Inst, id: u32, result: Value, lanes: &[usize]) {
        let (pointer, mut last) = (self.code.value(id), None);
        if result.scalar.kind != Kind::Handle {
            self.use_descriptor(inst, id, lanes);
        }
        for &lane in lanes {
            let Some(address) = self.pointer(inst, pointer, result.count, lane) else { continue };
            match last {
                Some((bits, other)) if bits == address.bits => (result.slot..result.slot + result.count)
                    .for_each(|slot| self.set(slot, lane, self.get(slot, other))),
                _ => {
                    self.read(inst, address, result.ty, lane, |this, position, word| {
                        this.set(result.slot + position, lane, word)
                    });
                    let is_shared = Space::of(address.bits) != Space::Registers
                        && self.record.memory.is_untouched(address.bits);
                    last = is_shared.then_some((address.bits, lane));
                }
            }
        }
    }

    pub fn store(&mut self, inst: &Inst, id: u32, value: Value, lanes: &[usize]) {
        let pointer = self.code.value(id);
        self.use_descriptor(inst, id, lanes);
        for &lane in lanes {
            let Some(address) = self.pointer(inst, pointer, value.count, lane) else { continue };
            self.write(inst, address, value.ty, lane, |this, position| this.get(value.slot + position, lane));
        }
        if self.code.types.class(pointer.ty) == Some(StorageClass::Output) {
            let start = self.get(pointer.slot, lanes[0]).bits as u32;
            self.record.writers.extend((0..value.count).map(|word| (start.wrapping_add(word), inst.site)));
        }
    }

    fn copy_memory(&mut self, inst: &Inst, lanes: &[usize]) {
        let [to, from] = [0, 1].map(|position| self.code.value(inst.ids[position]));
        let ty = self.code.types.pointee(to.ty).max(self.code.types.pointee(from.ty));
        inst.ids[..2].iter().for_each(|&id| self.use_descriptor(inst, id, lanes));
        for &lane in lanes {
            let count = self.code.types[ty].count;
            let [Some(to), Some(from)] = [to, from].map(|it| self.pointer(inst, it, count, lane)) else {
                continue;
            };
            if inst.op == Op::CopyMemorySized
                && [to, from].iter().all(|it| Space::of(it.bits) != Space::Registers)
            {
                self.copy_bytes(
                    inst,
                    [to.bits, from.bits],
                    self.first(inst.ids[2], lane).bits.min(1 << 12),
                    lane,
                );
                continue;
            }
            let mut words = Vec::new();
            self.read(inst, from, ty, lane, |_, _, word| words.push(word));
            self.write(inst, to, ty, lane, |_, position| words[position as usize]);
        }
    }

    fn copy_bytes(&mut self, inst: &Inst, [to, from]: [u64; 2], count: u64, lane: usize) {
        let access = |address| Access {
            lane,
            address,
            scalar: Scalar::new(Kind::Unsigned, 8),
            site: inst.site,
            is_atomic: false,
        };
        for offset in (0..count).filter(|_| !self.record.is_helper[lane]).collect::<Vec<_>>() {
            let byte = self.record.memory.read(self.world, access(from.wrapping_add(offset)));
            self.record.memory.write(access(to.wrapping_add(offset)), byte);
        }
    }

    fn atomic(&mut self, inst: &Inst, lanes: &[usize]) {
        let code = self.code;
        let first_operand = if inst.op == Op::AtomicCompareExchange { 4 } else { 3 };
        let operands: SmallVec<[Value; 2]> =
            inst.ids[first_operand..].iter().map(|&id| code.value(id)).collect();
        let Value { count, scalar, .. } = if inst.op == Op::AtomicStore { operands[0] } else { inst.result };
        self.use_descriptor(inst, inst.ids[0], lanes);
        for &lane in lanes {
            let Some(pointer) = self.pointer(inst, code.value(inst.ids[0]), count, lane) else { continue };
            for component in 0..count {
                let address = pointer.bits.wrapping_add((component * scalar.bytes()).into());
                let access = Access { lane, address, scalar, site: inst.site, is_atomic: true };
                let mut old = Word::UNDEFINED;
                if !self.record.is_helper[lane] {
                    old = self.record.memory.read(self.world, access);
                    // A small number in memory would hide nearly every operand of these.
                    if self.guide.is_some()
                        && matches!(inst.op, Op::AtomicUMin | Op::AtomicSMin | Op::AtomicAnd)
                    {
                        self.hint_at_cell(old, Hint::Packed);
                    }
                    let [value, expected] = [0, 1].map(|it| {
                        operands.get(it).map_or(Word::constant(1), |it| self.get(it.slot + component, lane))
                    });
                    if let Some(new) = self.combine(inst.op, scalar, old, value, expected) {
                        self.record.memory.write(access, new.with(Marks::LIVE));
                    }
                }
                if inst.result.count != 0 {
                    self.set(
                        inst.result.slot + component,
                        lane,
                        Word { layout: MatrixLayout::default(), ..old },
                    );
                }
            }
        }
    }

    /// What an atomic leaves in memory, if it writes.
    fn combine(&self, op: Op, scalar: Scalar, old: Word, value: Word, expected: Word) -> Option<Word> {
        use Op::*;
        let integer = |op| arithmetic::integer(op, scalar, old.bits, value.bits)?.ok();
        let real = |combine: fn(f64, f64) -> f64| {
            scalar.nearest(combine(scalar.real(old.bits), scalar.real(value.bits)))
        };
        let keep_if = |test| Some(if integer(test)? == 1 { old.bits } else { value.bits });
        let bits = match op {
            AtomicStore | AtomicExchange => return Some(value),
            AtomicCompareExchange if old.is_undefined() || expected.is_undefined() => {
                return Some(Word::UNDEFINED);
            }
            AtomicCompareExchange if old.bits == expected.bits => value.bits,
            AtomicIIncrement | AtomicIAdd => integer(IAdd)?,
            AtomicIDecrement | AtomicISub => integer(ISub)?,
            AtomicAnd => integer(BitwiseAnd)?,
            AtomicOr => integer(BitwiseOr)?,
            AtomicXor => integer(BitwiseXor)?,
            AtomicSMin => keep_if(SLessThan)?,
            AtomicUMin => keep_if(ULessThan)?,
            AtomicSMax => keep_if(SGreaterThan)?,
            AtomicUMax => keep_if(UGreaterThan)?,
            AtomicFAddEXT => real(|a, b| a + b),
            AtomicFMinEXT => real(least),
            AtomicFMaxEXT => real(greatest),
            _ => return None,
        };
        Some(Word::marked(bits & scalar.mask(), (old.marks | value.marks) & Marks::INHERITED))
    }

    /// Tells the world how the integers that an instruction gets are read.
    pub fn learn(&mut self, id: u32, lanes: &[usize], hint: Hint) {
        if self.guide.is_some() {
            let words: SmallVec<[Word; 4]> = self.words(self.code.value(id), lanes[0]).collect();
            words.into_iter().for_each(|word| self.hint_at_cell(word, hint));
        }
    }
}
