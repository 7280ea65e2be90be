//! One instruction.

use std::ops::Range;

use spirv::{Decoration, Op};

use super::types::Form;
use super::{AnnotationList, Effects, Location, Opcode, Type};
use crate::binary::{self, Syntax};

pub use spirv::GlslStd450Op as GlslOp;

/// A SPIR-V instruction whose ids and literals are stored apart.
///
/// Control flow uses some opcodes in its own way; see [`Region`](super::Region).
#[derive(Clone, Copy)]
pub struct Inst {
    pub(super) op: Op,
    /// For an instruction of GLSL.std.450, the operands omit the set and the number that this implies.
    pub(super) opcode: Opcode,
    pub ty: Type,
    pub flags: Flags,
    pub annotations: AnnotationList,
    pub location: Location,
    /// Bit `n` is set if operand word `n` is a literal that comes before an id.
    pub interleave: u32,
    pub(super) operands: Span,
    pub(super) form: Form,
    /// For an opcode that [`Op`] lacks, which one it is. For a variable, see [`Self::ordinal`].
    pub(super) detail: u8,
}

/// Ids, then literals, in the module's operand pool.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub start: u32,
    pub ids: u32,
    pub literals: u32,
}

impl Span {
    #[inline(always)]
    pub fn ids(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.ids as usize
    }

    #[inline(always)]
    pub fn literals(self) -> Range<usize> {
        self.ids().end..self.ids().end + self.literals as usize
    }
}

impl Inst {
    #[inline(always)]
    pub fn new(op: Op, ty: Type) -> Self {
        Self {
            op,
            opcode: Opcode::from_core(op),
            ty,
            flags: Flags::empty(),
            annotations: AnnotationList::default(),
            location: Location::default(),
            interleave: 0,
            operands: Span::default(),
            form: Form::default(),
            detail: 0,
        }
    }

    #[inline(always)]
    pub fn of(syntax: &Syntax, ty: Type) -> Self {
        let mut inst = Self::new(syntax.op, ty);
        inst.set_syntax(syntax);
        inst
    }

    #[inline(always)]
    pub fn set_syntax(&mut self, syntax: &Syntax) {
        (self.op, self.opcode) = (syntax.op, Opcode::from_core(syntax.op));
        if syntax.op == binary::NEWER {
            self.detail = binary::newer::position(syntax.opcode).map_or(0, |position| position + 1);
        }
    }

    pub fn set_opcode(&mut self, opcode: Opcode) {
        (self.op, self.opcode) = (opcode.op(), opcode);
    }

    #[inline(always)]
    pub fn op(&self) -> Op {
        self.op
    }

    #[inline(always)]
    pub fn glsl(&self) -> Option<GlslOp> {
        self.opcode.glsl()
    }

    /// What the opcode table says of it.
    #[inline(always)]
    pub fn effects(&self) -> Effects {
        self.opcode.row().effects
    }

    /// The number that is written, which differs from `op` for an opcode that [`Op`] lacks.
    #[inline(always)]
    pub fn number(&self) -> u32 {
        match self.detail.checked_sub(1) {
            Some(position) if self.op == binary::NEWER => binary::newer::opcode(position),
            _ => self.op as u32,
        }
    }

    #[inline]
    pub fn syntax(&self) -> &'static Syntax {
        binary::syntax(self.number()).expect("every opcode of the IR is in the grammar")
    }

    /// Counts the variables made before this one, and wraps around. Debug information moves ids, but not this.
    pub fn ordinal(&self) -> u32 {
        self.detail.into()
    }

    pub fn at(self, location: Location) -> Self {
        Self { location, ..self }
    }

    pub fn flagged(self, flags: Flags) -> Self {
        Self { flags: self.flags | flags, ..self }
    }

    pub fn interleaved(self, interleave: u32) -> Self {
        Self { interleave, ..self }
    }

    /// Whether any of `flags` is set.
    pub fn is(&self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }

    pub fn is_access_chain(&self) -> bool {
        matches!(self.op, Op::AccessChain | Op::InBoundsAccessChain)
    }

    /// Whether it computes a pointer from a base pointer and indices, and if so, where the base is
    /// among the operands and where the indices into composites start.
    pub fn chain_layout(&self) -> Option<(usize, usize)> {
        match self.op {
            Op::AccessChain | Op::InBoundsAccessChain => Some((0, 1)),
            Op::PtrAccessChain | Op::InBoundsPtrAccessChain => Some((0, 2)),
            Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR => Some((1, 2)),
            Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR => Some((1, 3)),
            _ => None,
        }
    }

    /// An instruction of a set other than GLSL.std.450.
    pub fn is_foreign(&self) -> bool {
        matches!(self.op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR) && self.glsl().is_none()
    }

    pub fn is_variable(&self) -> bool {
        matches!(self.op, Op::Variable | Op::UntypedVariableKHR)
    }

    /// Calls do, and so may extended instructions and those of extensions.
    pub fn may_name_function(&self) -> bool {
        self.op == Op::FunctionCall
            || self.op == Op::ExtInst && self.glsl().is_none()
            || self.op as u32 >= binary::FIRST_OF_EXTENSIONS
    }

    pub fn is_return(&self) -> bool {
        matches!(self.op, Op::Return | Op::ReturnValue)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Flags: u32 {
        const RELAXED_PRECISION = 1;
        const NO_CONTRACTION = 1 << 1;
        const NON_UNIFORM = 1 << 2;
        const NO_SIGNED_WRAP = 1 << 3;
        const NO_UNSIGNED_WRAP = 1 << 4;
        /// Has an `FPFastMathMode` annotation.
        const FAST_MATH_MODE = 1 << 5;
        /// Has a decoration or an operand that ties it down, so it is neither changed, moved nor removed.
        const PINNED = 1 << 6;
        /// Volatile or Coherent; on a type, somewhere inside it.
        const VOLATILE = 1 << 7;
        /// Feeds `Position` or an Invariant output.
        const INVARIANT = 1 << 8;
        /// Defined outside every function.
        const GLOBAL = 1 << 9;
        /// A constant that specialization cannot change.
        const CONSTANT = 1 << 10;
        /// Debug information. Its operands keep nothing alive.
        const DEBUG = 1 << 11;
        /// A variable made by a pass, which must be promoted before output.
        const SPILL = 1 << 12;
        /// Declares a type.
        const TYPE = 1 << 13;
        /// A type whose values may be undefined, taken apart and passed through a phi.
        const PLAIN = 1 << 14;
        /// A type with 8- or 16-bit parts that the capabilities allow only in memory.
        const STORAGE_ONLY = 1 << 15;
        /// A type that holds a device address.
        const HAS_ADDRESS = 1 << 16;
        /// The head of an `If` whose condition all lanes of a subgroup agree on.
        const UNIFORM = 1 << 17;
        /// A NonSemantic instruction set, or one of its instructions.
        const NON_SEMANTIC = 1 << 18;
        /// Has a decoration or an operand that may mean anything; on a type, somewhere inside it.
        const UNMODELLED = 1 << 19;
        /// The type of what a descriptor holds: an image, a sampler, an acceleration structure or a tensor.
        const HANDLE = 1 << 20;
        /// A non-semantic instruction that stands after a function.
        const TRAILING = 1 << 21;
        /// See [`Module::is_rooted_type`](super::Module::is_rooted_type).
        const ROOTED = 1 << 22;
    }
}

impl Flags {
    /// What may be stripped, so that no code may depend on it.
    pub const STRIPPABLE: Self = Self::DEBUG.union(Self::NON_SEMANTIC);

    pub const ANY_DECORATION: Self = Self::from_bits_retain((1 << Self::DECORATIONS.len()) - 1);

    /// The decorations that are stored as a flag and nowhere else. They take the lowest bits.
    pub const DECORATIONS: [(Self, Decoration); 5] = [
        (Self::RELAXED_PRECISION, Decoration::RelaxedPrecision),
        (Self::NO_CONTRACTION, Decoration::NoContraction),
        (Self::NON_UNIFORM, Decoration::NonUniform),
        (Self::NO_SIGNED_WRAP, Decoration::NoSignedWrap),
        (Self::NO_UNSIGNED_WRAP, Decoration::NoUnsignedWrap),
    ];
}
