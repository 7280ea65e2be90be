//! Variables and buffers, and the pointers into them.

use spirv::Decoration::{self, *};
use spirv::StorageClass::{
    self, PhysicalStorageBuffer, Private, PushConstant, StorageBuffer, Uniform, UniformConstant,
};
use spirv::{ExecutionModel, Op};

use super::Writer;
use super::builder::{Kind, Numeric, push};

const ELEMENTS: u32 = 4;
/// Room for the widest vector.
pub const STRIDE: u32 = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    Input(Numeric),
    /// One of two views of the buffer that is written and read. All types share it.
    Shared(Numeric, bool),
    Untyped,
    Counters(Numeric),
    FragCoord,
    Address,
    Result(Numeric),
    Private(Numeric),
    Textures,
    Sampler,
    Image,
    Scenes,
    Constants(Numeric),
    Record(Numeric),
    /// One of the workgroup's blocks, which lie on top of each other.
    Overlaid(Numeric),
    Varying(StorageClass, ExecutionModel),
}

/// A function's variables of one type: a plain one, and a struct of one and an array.
#[derive(Clone, Copy)]
pub struct Variables {
    pub plain: u32,
    record: u32,
}

/// A pointer, and the memory operands that an access through it gets.
type Place = (u32, Vec<u32>);

impl Writer {
    /// `describe` gives the pointer's type and the initializer, if the variable is new.
    pub fn global(
        &mut self,
        purpose: Purpose,
        class: StorageClass,
        describe: impl FnOnce(&mut Self) -> (u32, Option<u32>),
    ) -> u32 {
        if let Some(&known) = self.globals.get(&purpose) {
            return known;
        }
        let (ty, extra) = describe(self);
        let (op, pointer) = match purpose {
            Purpose::Untyped => (Op::UntypedVariableKHR, ty),
            _ => (Op::Variable, self.builder.pointer(class, ty)),
        };
        let id = self.builder.declare(op, pointer, &[&[class as u32], extra.as_slice()].concat());
        if matches!(class, StorageBuffer | Uniform | UniformConstant) {
            self.next_binding += 1;
            let is_shared = matches!(purpose, Purpose::Shared(..) | Purpose::Untyped);
            self.builder.decorate(id, DescriptorSet, &[0]);
            self.builder.decorate(id, Binding, &[if is_shared { 0 } else { self.next_binding }]);
        }
        let marks: &[Decoration] = match purpose {
            Purpose::Input(_) => &[NonWritable, Restrict],
            Purpose::Shared(..) if self.has_vulkan_model => &[Aliased],
            Purpose::Shared(..) => &[Aliased, Coherent, Volatile],
            _ => &[],
        };
        for &mark in marks {
            if self.chance(20) {
                self.builder.decorate(id, mark, &[]);
            }
        }
        self.globals.insert(purpose, id);
        self.interface.push(id);
        id
    }

    /// A block of one value, and then an array of any length.
    fn block(&mut self, ty: u32) -> u32 {
        let array = self.builder.declare(Op::TypeRuntimeArray, 0, &[ty]);
        self.builder.decorate(array, ArrayStride, &[STRIDE]);
        let block = self.builder.declare(Op::TypeStruct, 0, &[ty, array]);
        self.builder.decorate(block, Block, &[]);
        (0..2).for_each(|member| self.builder.decorate_member(block, member, Offset, &[member * STRIDE]));
        block
    }

    pub fn block_of_one(&mut self, numeric: Numeric) -> u32 {
        let ty = self.builder.ty(numeric);
        self.block_of(ty)
    }

    pub fn block_of(&mut self, ty: u32) -> u32 {
        let block = self.builder.declare(Op::TypeStruct, 0, &[ty]);
        self.builder.decorate(block, Block, &[]);
        self.builder.decorate_member(block, 0, Offset, &[0]);
        block
    }

    /// Below `bound`, which is a power of two.
    pub fn index(&mut self, bound: u32) -> u32 {
        if self.chance(60) {
            return self.builder.uint(self.rng.u32(..bound));
        }
        let operands = [
            if self.chance(70) { self.lane() } else { self.value(Numeric::UINT, 0) },
            self.builder.uint(bound - 1),
        ];
        self.op(Op::BitwiseAnd, Numeric::UINT, &operands)
    }

    pub fn chain(&mut self, class: StorageClass, ty: u32, operands: &[u32]) -> u32 {
        let (pointer, op) =
            (self.builder.pointer(class, ty), self.pick(&[Op::AccessChain, Op::InBoundsAccessChain]));
        self.builder.emit(op, pointer, operands)
    }

    pub fn local(&mut self, ty: u32, initializer: Option<u32>) -> u32 {
        let (pointer, id) = (self.builder.pointer(StorageClass::Function, ty), self.builder.id());
        push(
            &mut self.scope.declarations,
            Op::Variable,
            &[&[pointer, id, StorageClass::Function as u32], initializer.as_slice()].concat(),
        );
        id
    }

    pub fn locals(&mut self, numeric: Numeric) -> Variables {
        if let Some(&known) = self.scope.locals.get(&numeric) {
            return known;
        }
        let (ty, length) = (self.builder.ty(numeric), self.builder.uint(ELEMENTS));
        let array = self.builder.intern(Op::TypeArray, 0, &[ty, length]);
        let record = self.builder.intern(Op::TypeStruct, 0, &[ty, array]);
        let [first, elements @ ..] = [(); 1 + ELEMENTS as usize].map(|()| self.constant(numeric));
        let elements = self.builder.intern(Op::ConstantComposite, array, &elements);
        let whole = self.builder.intern(Op::ConstantComposite, record, &[first, elements]);
        let [plain, record] = [(ty, first), (record, whole)].map(|(ty, value)| {
            let initializer = self.chance(97).then_some(value);
            self.local(ty, initializer)
        });
        *self.scope.locals.entry(numeric).or_insert(Variables { plain, record })
    }

    pub fn adopt_parameter(&mut self, numeric: Numeric, plain: u32) {
        let variables = Variables { plain, ..self.locals(numeric) };
        self.scope.locals.insert(numeric, variables);
    }

    pub fn element(&mut self, purpose: Purpose, numeric: Numeric, index: u32) -> u32 {
        let (ty, one) = (self.builder.ty(numeric), self.builder.uint(1));
        let buffer = self.global(purpose, StorageBuffer, |this| (this.block(ty), None));
        self.chain(StorageBuffer, ty, &[buffer, one, index])
    }

    /// A word that tells lanes apart, where the stage has one, and otherwise a uniform one.
    pub fn lane(&mut self) -> u32 {
        let pointer = self.stage_input().unwrap_or_else(|| {
            let zero = self.builder.uint(0);
            self.element(Purpose::Input(Numeric::UINT), Numeric::UINT, zero)
        });
        self.op(Op::Load, Numeric::UINT, &[pointer])
    }

    /// One of the lane's own elements of a buffer.
    fn own_index(&mut self) -> u32 {
        let operands = [self.lane(), self.builder.uint(ELEMENTS)];
        let operands = [self.op(Op::IMul, Numeric::UINT, &operands), self.index(ELEMENTS)];
        self.op(Op::IAdd, Numeric::UINT, &operands)
    }

    pub fn shared(&mut self, numeric: Numeric) -> u32 {
        let (index, view) = (self.own_index(), self.rng.bool());
        self.element(Purpose::Shared(numeric, view), numeric, index)
    }

    pub fn private(&mut self, numeric: Numeric) -> u32 {
        let (ty, initializer) = (self.builder.ty(numeric), self.constant(numeric));
        self.global(Purpose::Private(numeric), Private, |this| (ty, this.chance(97).then_some(initializer)))
    }

    pub fn place(&mut self, numeric: Numeric) -> Place {
        let (ty, [zero, one]) = (self.builder.ty(numeric), [0, 1].map(|it| self.builder.uint(it)));
        let pointer = match self.rng.u32(..20) {
            0..=3 => self.locals(numeric).plain,
            4..=7 => {
                let record = self.locals(numeric).record;
                let operands = if self.chance(30) {
                    vec![record, zero]
                } else {
                    vec![record, one, self.index(ELEMENTS)]
                };
                self.chain(StorageClass::Function, ty, &operands)
            }
            8..=9 if numeric.length == 1 => {
                let operands = [self.locals(numeric.times(4)).plain, self.index(4)];
                self.chain(StorageClass::Function, ty, &operands)
            }
            10..=11 => self.private(numeric),
            12 => {
                let operands = [self.value(Numeric::BOOL, 0), self.shared(numeric), self.shared(numeric)];
                let pointer = self.builder.pointer(StorageBuffer, ty);
                self.builder.emit(Op::Select, pointer, &operands)
            }
            13 => self.untyped(numeric),
            14 => return (self.by_address(numeric), vec![2, numeric.bits / 8]),
            _ => self.shared(numeric),
        };
        (pointer, if self.chance(3) { vec![self.pick(&[1, 4])] } else { vec![] })
    }

    pub fn untyped(&mut self, numeric: Numeric) -> u32 {
        let (ty, one) = (self.builder.ty(numeric), self.builder.uint(1));
        let pointer = self.builder.intern(Op::TypeUntypedPointerKHR, 0, &[StorageBuffer as u32]);
        let block = self.block(ty);
        let buffer = self.global(Purpose::Untyped, StorageBuffer, |_| (pointer, Some(block)));
        let operands = [block, buffer, one, self.own_index()];
        self.builder.emit(Op::UntypedAccessChainKHR, pointer, &operands)
    }

    /// Through a device address, which all types share.
    fn by_address(&mut self, numeric: Numeric) -> u32 {
        let (ty, [zero, one]) = (self.builder.ty(numeric), [0, 1].map(|it| self.builder.uint(it)));
        let wide = Numeric { bits: 64, ..Numeric::UINT };
        let block = self.block(ty);
        let (pointer, wide_type) =
            (self.builder.pointer(PhysicalStorageBuffer, block), self.builder.ty(wide));
        let constants = self.global(Purpose::Address, PushConstant, |this| (this.block_of_one(wide), None));
        let source = self.chain(PushConstant, wide_type, &[constants, zero]);
        let operands = [self.op(Op::Load, wide, &[source]), self.splat(wide, 8)];
        let address = self.op(Op::ShiftLeftLogical, wide, &operands);
        let operands = [self.builder.emit(Op::ConvertUToPtr, pointer, &[address]), one, self.own_index()];
        self.chain(PhysicalStorageBuffer, ty, &operands)
    }

    pub fn load(&mut self, numeric: Numeric) -> u32 {
        let (pointer, operands) = match self.rng.u32(..10) {
            0..=3 => {
                let index =
                    if self.chance(60) { self.own_index() } else { self.builder.uint(self.rng.u32(..3)) };
                (self.element(Purpose::Input(numeric), numeric, index), vec![])
            }
            _ => self.place(numeric),
        };
        self.op(Op::Load, numeric, &[vec![pointer], operands].concat())
    }

    /// Stores to a buffer of this type alone, so that no later store hides the value.
    pub fn publish(&mut self, numeric: Numeric, value: u32) {
        let (ty, one, index) = (self.builder.ty(numeric), self.builder.uint(1), self.own_index());
        let buffer = self.global(Purpose::Result(numeric), StorageBuffer, |this| (this.block(ty), None));
        let pointer = self.chain(StorageBuffer, ty, &[buffer, one, index]);
        self.builder.effect(Op::Store, &[pointer, value]);
    }

    /// Half are on a counter that many lanes share.
    pub fn atomic(&mut self) {
        use Op::*;
        let op = self.pick(&[
            AtomicIAdd,
            AtomicIAdd,
            AtomicISub,
            AtomicIIncrement,
            AtomicIDecrement,
            AtomicUMax,
            AtomicUMin,
            AtomicSMax,
            AtomicSMin,
            AtomicAnd,
            AtomicOr,
            AtomicXor,
            AtomicExchange,
        ]);
        let numeric =
            Numeric { kind: self.pick(&[Kind::Unsigned, Kind::Unsigned, Kind::Signed]), ..Numeric::UINT };
        // Where lanes cannot be told apart, their plain accesses would race with the atomic.
        let pointer = if self.chance(50) && self.stage_input().is_some() {
            self.shared(numeric)
        } else {
            let index = self.index(2);
            self.element(Purpose::Counters(numeric), numeric, index)
        };
        let mut operands = vec![pointer, self.builder.uint(1), self.builder.uint(0)];
        if !matches!(op, AtomicIIncrement | AtomicIDecrement) {
            let takes_lane = numeric == Numeric::UINT && self.chance(50);
            operands.push(if takes_lane { self.lane() } else { self.value(numeric, 1) });
        }
        let old = self.op(op, numeric, &operands);
        if self.chance(50) {
            self.publish(numeric, old);
        }
        self.scope.values.push((numeric, old));
    }
}
