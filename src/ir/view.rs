//! What an instruction is, with its operands by name.

use spirv::{FunctionControl, GroupOperation, Op};

use super::known::PLAIN_ACCESS;
use super::{Collective, Flags, Id, Ids, Label, Literals, Marks, Module, Opcode, Shape, Type};

/// A pass matches on a view to read an instruction, and hands one to the [`Editor`](super::Editor) to make one.
#[derive(Clone, Copy)]
pub enum View<'a> {
    /// No pass may look into it or change it: a constant, an opcode that the table lacks, or an
    /// instruction with a decoration or a memory operand that ties it down.
    Opaque,
    Variable {
        initializer: Option<Id>,
    },
    /// Of a label or of a function.
    Parameter,
    Load {
        pointer: Id,
    },
    Store {
        pointer: Id,
        value: Id,
    },
    CopyMemory {
        target: Id,
        source: Id,
    },
    Chain {
        ty: Type,
        base: Id,
        indices: &'a [Id],
        is_in_bounds: bool,
    },
    /// The length of a block's last member.
    ArrayLength {
        block: Id,
        member: u32,
    },
    Copy {
        value: Id,
    },
    CopyLogical {
        ty: Type,
        value: Id,
    },
    Extract {
        composite: Id,
        path: &'a [u32],
    },
    Insert {
        value: Id,
        composite: Id,
        path: &'a [u32],
    },
    Construct {
        ty: Type,
        parts: &'a [Id],
    },
    Shuffle {
        ty: Type,
        vectors: [Id; 2],
        picks: &'a [u32],
    },
    ExtractAt {
        vector: Id,
        index: Id,
    },
    InsertAt {
        value: Id,
        vector: Id,
        index: Id,
    },
    Select {
        condition: Id,
        yes: Id,
        no: Id,
    },
    Call {
        callee: Id,
        arguments: &'a [Id],
    },
    Jump {
        label: Label,
        values: &'a [Id],
    },
    Return {
        value: Option<Id>,
    },
    Unreachable,
    /// Any other opcode of the table. Its row says what there is to know.
    Apply {
        opcode: Opcode,
        ty: Type,
        operands: &'a [Id],
    },
}

/// An instruction as it is stored.
pub(super) struct Parts {
    pub opcode: Opcode,
    pub ty: Type,
    pub args: Ids,
    pub literals: Literals,
}

impl View<'_> {
    #[inline(always)]
    pub(super) fn parts(self, module: &Module) -> Parts {
        let parts = |opcode, ty, first: &[Id], rest: &[Id], literals: &[u32]| {
            let mut args = Ids::from_slice(first);
            args.extend_from_slice(rest);
            Parts { opcode, ty, args, literals: Literals::from_slice(literals) }
        };
        let type_of = |value| module.type_of(value);
        let member = |whole, path| module.type_at(type_of(whole), path).expect("an extract names a member");
        match self {
            Self::Load { pointer } => parts(Opcode::Load, module.pointee(pointer), &[pointer], &[], &[]),
            Self::Store { pointer, value } => parts(Opcode::Store, Type::NONE, &[pointer, value], &[], &[]),
            Self::CopyMemory { target, source } => {
                parts(Opcode::CopyMemory, Type::NONE, &[target, source], &[], &[])
            }
            Self::Chain { ty, base, indices, is_in_bounds } => {
                let opcode = if is_in_bounds { Opcode::InBoundsAccessChain } else { Opcode::AccessChain };
                parts(opcode, ty, &[base], indices, &[])
            }
            Self::Copy { value } => parts(Opcode::CopyObject, type_of(value), &[value], &[], &[]),
            Self::CopyLogical { ty, value } => parts(Opcode::CopyLogical, ty, &[value], &[], &[]),
            Self::Extract { composite, path } => {
                parts(Opcode::CompositeExtract, member(composite, path), &[composite], &[], path)
            }
            Self::Insert { value, composite, path } => {
                parts(Opcode::CompositeInsert, type_of(composite), &[value, composite], &[], path)
            }
            Self::Construct { ty, parts: all } => parts(Opcode::CompositeConstruct, ty, all, &[], &[]),
            Self::Shuffle { ty, vectors, picks } => parts(Opcode::VectorShuffle, ty, &vectors, &[], picks),
            Self::ExtractAt { vector, index } => {
                parts(Opcode::VectorExtractDynamic, member(vector, &[0]), &[vector, index], &[], &[])
            }
            Self::InsertAt { value, vector, index } => {
                parts(Opcode::VectorInsertDynamic, type_of(vector), &[vector, value, index], &[], &[])
            }
            Self::Select { condition, yes, no } => {
                parts(Opcode::Select, type_of(yes), &[condition, yes, no], &[], &[])
            }
            Self::Call { callee, arguments } => {
                parts(Opcode::FunctionCall, type_of(callee), &[callee], arguments, &[])
            }
            Self::Jump { label, values } => parts(Opcode::Branch, Type::NONE, &[label.0], values, &[]),
            Self::Return { value: None } => parts(Opcode::Return, Type::NONE, &[], &[], &[]),
            Self::Return { value: Some(value) } => parts(Opcode::ReturnValue, Type::NONE, &[value], &[], &[]),
            Self::Unreachable => parts(Opcode::Unreachable, Type::NONE, &[], &[], &[]),
            Self::Apply { opcode, ty, operands } => parts(opcode, ty, operands, &[], &[]),
            Self::Opaque | Self::Variable { .. } | Self::Parameter | Self::ArrayLength { .. } => {
                unreachable!("such an instruction is not made from a view")
            }
        }
    }
}

impl Module {
    #[inline(always)]
    pub fn view(&self, id: Id) -> View<'_> {
        use Opcode::*;
        let inst = &self[id];
        let (opcode, ty, args) = (inst.opcode, inst.ty, self.args(id));
        if inst.is(Flags::PINNED) {
            return View::Opaque;
        }
        match (opcode, args) {
            (Load, &[pointer]) if self.has_only_hints(id) => View::Load { pointer },
            (Store, &[pointer, value]) if self.has_only_hints(id) => View::Store { pointer, value },
            (CopyMemory, &[target, source]) if self.literals(id).is_empty() => {
                View::CopyMemory { target, source }
            }
            (Unknown | Load | Store | CopyMemory, _) => View::Opaque,
            (Variable, _) => View::Variable { initializer: args.first().copied() },
            (Phi | FunctionParameter, _) => View::Parameter,
            (AccessChain, &[base, ref indices @ ..]) => {
                View::Chain { ty, base, indices, is_in_bounds: false }
            }
            (InBoundsAccessChain, &[base, ref indices @ ..]) => {
                View::Chain { ty, base, indices, is_in_bounds: true }
            }
            (ArrayLength, &[block]) => View::ArrayLength { block, member: self.literals(id)[0] },
            (CopyObject, &[value]) => View::Copy { value },
            (CopyLogical, &[value]) => View::CopyLogical { ty, value },
            (CompositeExtract, &[composite]) => View::Extract { composite, path: self.literals(id) },
            (CompositeInsert, &[value, composite]) => {
                View::Insert { value, composite, path: self.literals(id) }
            }
            (CompositeConstruct, parts) => View::Construct { ty, parts },
            (VectorShuffle, &[a, b]) => View::Shuffle { ty, vectors: [a, b], picks: self.literals(id) },
            (VectorExtractDynamic, &[vector, index]) => View::ExtractAt { vector, index },
            (VectorInsertDynamic, &[vector, value, index]) => View::InsertAt { value, vector, index },
            (Select, &[condition, yes, no]) => View::Select { condition, yes, no },
            (FunctionCall, &[callee, ref arguments @ ..]) => View::Call { callee, arguments },
            (Branch, &[label, ref values @ ..]) => View::Jump { label: Label(label), values },
            (Return | ReturnValue, _) => View::Return { value: args.first().copied() },
            (Unreachable, _) => View::Unreachable,
            (_, operands) => View::Apply { opcode, ty, operands },
        }
    }

    /// Whether a decoration or an operand ties it down. It may then be neither changed nor removed, and
    /// get no new kind of use.
    #[inline(always)]
    pub fn is_opaque(&self, id: impl Into<Id>) -> bool {
        self[id].is(Flags::PINNED)
    }

    /// Whether the value may be given to other instructions than those that have it.
    #[inline]
    pub fn may_gain_uses(&self, value: Id) -> bool {
        self.is_plain(value) && (!self.is_opaque(value) || self.is_global(value))
    }

    /// Whether it is a conversion with a rounding mode, which may feed only stores to buffers.
    pub fn is_rounded_conversion(&self, id: Id) -> bool {
        self[id].opcode == Opcode::FConvert && self.is_opaque(id)
    }

    /// The opcode, for a look at its row. It is known even where the instruction is opaque.
    #[inline(always)]
    pub fn opcode(&self, id: Id) -> Opcode {
        self[id].opcode
    }

    /// The operands of an instruction with this opcode, unless it is opaque.
    #[inline(always)]
    pub fn operands_of(&self, id: Id, opcode: Opcode) -> Option<&[Id]> {
        (self[id].opcode == opcode && !self.is_opaque(id)).then(|| self.args(id))
    }

    /// Whether a load or store has no memory operand that orders it.
    #[inline(always)]
    pub fn has_only_hints(&self, id: Id) -> bool {
        self.literals(id).first().is_none_or(|mask| mask & !PLAIN_ACCESS.bits() == 0)
    }

    /// Whether it is defined outside every function, and so can be used anywhere.
    #[inline(always)]
    pub fn is_global(&self, id: Id) -> bool {
        self[id].is(Flags::GLOBAL)
    }

    /// Whether the two differ only in their operands, which have the same types.
    pub fn is_same_operation(&self, a: Id, b: Id) -> bool {
        let types = |id: Id| self.args(id).iter().map(|&it| self.type_of(it));
        (self[a].opcode, self[a].ty) == (self[b].opcode, self[b].ty)
            && !(self[a].flags ^ self[b].flags).intersects(Flags::ANY_DECORATION)
            && types(a).eq(types(b))
            && self.has_same_decorations(a, b)
    }

    pub fn is_non_uniform(&self, id: Id) -> bool {
        self[id].is(Flags::NON_UNIFORM)
    }

    pub fn is_relaxed(&self, id: Id) -> bool {
        self[id].is(Flags::RELAXED_PRECISION)
    }

    /// Whether overflow is undefined behaviour for it.
    pub fn promises_no_wrap(&self, id: Id) -> bool {
        self[id].is(Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP)
    }

    /// Whether the module says how it is to be computed, with `precise` or a fast-math mode.
    pub fn is_precise(&self, id: Id) -> bool {
        self[id].is(Flags::NO_CONTRACTION | Flags::FAST_MATH_MODE)
    }

    /// Such a mode is about this very instruction, and no other would have it.
    pub fn has_fast_math_mode(&self, id: Id) -> bool {
        self[id].is(Flags::FAST_MATH_MODE)
    }

    /// Whether it feeds `Position` or an Invariant output.
    pub fn is_invariant(&self, id: Id) -> bool {
        self[id].is(Flags::INVARIANT)
    }

    /// Whether it is a variable that a pass has made to carry a value.
    pub fn is_spill(&self, id: Id) -> bool {
        self[id].is(Flags::SPILL)
    }

    pub fn is_return(&self, id: Id) -> bool {
        self[id].is_return()
    }

    pub fn is_unreachable(&self, id: Id) -> bool {
        self[id].opcode == Opcode::Unreachable
    }

    /// Of either kind of pointer, and opaque or not.
    pub fn is_variable(&self, id: Id) -> bool {
        self[id].is_variable()
    }

    /// The callee and the arguments of a call. Even an opaque one must fit its callee.
    #[inline]
    pub fn call(&self, id: Id) -> Option<(Id, &[Id])> {
        (self[id].op == Op::FunctionCall).then(|| (self.arg(id, 0), &self.args(id)[1..]))
    }

    /// The pointer that a store or a copy of memory writes through.
    #[inline]
    pub fn written_pointer(&self, id: Id) -> Option<Id> {
        self[id].opcode.is(Marks::STORES).then(|| self.arg(id, 0))
    }

    /// The pointer that a load reads through, even an opaque one.
    #[inline]
    pub fn loaded_pointer(&self, id: Id) -> Option<Id> {
        (self[id].opcode == Opcode::Load).then(|| self.arg(id, 0))
    }

    /// The index with which an access chain picks one of an array of descriptors.
    pub fn descriptor_index(&self, id: Id) -> Option<Id> {
        use spirv::StorageClass::*;
        let (true, &[base, index, ..]) = (self[id].is_access_chain(), self.args(id)) else { return None };
        let (class, pointee) = self.pointer(base).filter(|_| self[base].is_variable())?;
        let is_array = matches!(self.shape(pointee), Shape::Array { .. });
        (is_array && matches!(class, UniformConstant | Uniform | StorageBuffer)).then_some(index)
    }

    /// The return type, and then the type of each parameter.
    pub fn signature(&self, function: Id) -> &[Type] {
        bytemuck::cast_slice(self.args(self.arg(function, 0)))
    }

    pub fn function_control(&self, function: Id) -> FunctionControl {
        FunctionControl::from_bits_truncate(self.literals(function)[0])
    }

    /// What an operation on several lanes does, and its operands after any scope.
    #[inline]
    pub fn collective(&self, id: Id) -> Option<(Collective, &[Id])> {
        let row = self[id].opcode.row();
        Some((row.collective?, &self.args(id)[usize::from(row.marks.contains(Marks::SCOPED))..]))
    }

    /// Which lanes a reduction or a scan takes in.
    pub fn group_operation(&self, id: Id) -> Option<GroupOperation> {
        GroupOperation::from_u32(*self.literals(id).first()?)
    }
}
