//! What is known about one id.

use std::cell::Cell;

use spirv::Op;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    /// Labels, strings and whatever else has no type.
    #[default]
    Untyped,
    Bool,
    Int,
    Float,
    Pointer,
    /// A type that takes no part in arithmetic: a struct or an image, say.
    Other,
    /// A type with rules of its own, such as a cooperative matrix. It passes for any number.
    Exotic,
}

/// A type in brief. Only scalars and vectors have a width and a count.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(align(4))]
pub struct Shape {
    pub kind: Kind,
    pub width: u8,
    pub count: u16,
}

impl Shape {
    pub const BOOL: Self = Self::scalar(Kind::Bool, 0);

    pub const fn scalar(kind: Kind, width: u8) -> Self {
        Self { kind, width, count: 1 }
    }

    pub fn of(kind: Kind) -> Self {
        Self { kind, width: 0, count: 0 }
    }

    pub fn is_scalar(self, kind: Kind) -> bool {
        self.kind == kind && self.count == 1
    }

    pub fn component(self) -> Self {
        Self { count: 1, ..self }
    }

    pub fn bits(self) -> u32 {
        u32::from(self.width) * u32::from(self.count)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    pub struct Marks: u16 {
        const TYPE = 1;
        const CONSTANT = 1 << 1;
        const SIGNED = 1 << 2;
        /// It has 8- or 16-bit parts that the capabilities allow only in memory.
        const STORAGE_ONLY = 1 << 3;
        /// A type with a part that has no null value.
        const NOT_NULLABLE = 1 << 4;
        /// A pointer type that an `OpTypeForwardPointer` has announced.
        const ANNOUNCED = 1 << 5;
        const NON_SEMANTIC = 1 << 6;
        /// It belongs in the block that uses it.
        const BLOCK_BOUND = 1 << 7;
        /// It has FPRoundingMode.
        const ROUNDED = 1 << 8;
        /// A variable that an entry point must list.
        const LISTED = 1 << 9;
        /// A NonWritable variable, or a pointer into one.
        const NON_WRITABLE = 1 << 10;
        /// A struct with Block or BufferBlock.
        const BLOCK = 1 << 11;
        /// A type that is or holds an image, a sampler or an acceleration structure.
        const HANDLE = 1 << 12;

        /// What a value takes from its type.
        const INHERITED = Self::SIGNED.bits() | Self::STORAGE_ONLY.bits();
        /// What calls for a closer look at each use.
        const WATCHED = Self::STORAGE_ONLY.bits() | Self::NON_SEMANTIC.bits() | Self::BLOCK_BOUND.bits()
            | Self::ROUNDED.bits() | Self::LISTED.bits();
    }
}

#[derive(Clone)]
pub struct Definition {
    pub op: Op,
    /// Where the instruction starts.
    pub offset: u32,
    /// The result type, or 0.
    pub ty: u32,
    /// The block that it lies in or, for a label, starts. A parameter lies in its function's first block.
    pub block: u32,
    /// Of the result type or, for a type, its own.
    pub shape: Shape,
    pub marks: Cell<Marks>,
    /// Outside the functions, the first two operands after the result, each 0 if there is none.
    pub head: [u32; 2],
}

impl Definition {
    /// It stands for every id that is never defined, and comes after every use.
    pub fn missing() -> Self {
        Self {
            op: Op::Nop,
            offset: u32::MAX,
            ty: 0,
            block: 0,
            shape: Shape::default(),
            marks: Cell::default(),
            head: [0; 2],
        }
    }

    pub fn is_missing(&self) -> bool {
        self.offset == u32::MAX
    }

    #[inline(always)]
    pub fn is(&self, any: Marks) -> bool {
        self.marks.get().intersects(any)
    }

    pub fn mark(&self, marks: Marks) {
        if !self.is_missing() {
            self.marks.set(self.marks.get() | marks);
        }
    }

    pub fn is_variable(&self) -> bool {
        matches!(self.op, Op::Variable | Op::UntypedVariableKHR)
    }
}
