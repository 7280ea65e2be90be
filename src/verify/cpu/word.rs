//! One scalar of one lane, with what is known about it.

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Marks: u8 {
        const UNDEFINED = 1;
        /// It depends on an input, so no optimizer can have computed it ahead.
        const LIVE = 2;
        /// A NaN that arithmetic made, whose bits are the device's choice.
        const OWN_NAN = 4;
        /// A pointer that an index has taken out of its array.
        const OUT_OF_BOUNDS = 8;
        /// A pointer or a handle that was chosen from an array of descriptors.
        const CHOSEN = 16;
        /// An operand of an event that has no part in what the event gives back.
        const PAYLOAD = 32;
        /// What a result takes over from its operands.
        const INHERITED = Self::UNDEFINED.bits() | Self::LIVE.bits();
    }
}

/// Where a value comes from, so that steering can find the input that changes it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Source(u32);

pub enum Origin {
    /// No input that can be changed has a part in it.
    Fixed,
    /// It moves with this cell of the world.
    Cell(usize),
    /// The instruction whose result has this slot computed it.
    Slot(u32),
}

impl Source {
    pub const FIXED: Self = Self(0);
    const CELL: u32 = 1 << 31;

    pub fn cell(position: usize) -> Self {
        Self(Self::CELL | position as u32)
    }

    pub fn slot(slot: u32) -> Self {
        Self(slot)
    }

    pub fn origin(self) -> Origin {
        match self.0 {
            0 => Origin::Fixed,
            slot @ ..Self::CELL => Origin::Slot(slot),
            cell => Origin::Cell((cell - Self::CELL) as usize),
        }
    }
}

/// The layout of the matrices that a pointer leads to. SPIR-V gives it on a struct's member, not on the type.
#[derive(Clone, Copy, Default)]
pub struct MatrixLayout(u16);

impl MatrixLayout {
    pub fn new(stride: u32, is_row_major: bool) -> Self {
        Self((stride as u16) << 1 | u16::from(is_row_major))
    }

    pub fn stride(self) -> Option<u32> {
        Some(u32::from(self.0 >> 1)).filter(|&it| it != 0)
    }

    pub fn is_row_major(self) -> bool {
        self.0 & 1 == 1
    }
}

#[derive(Clone, Copy, Default)]
pub struct Word {
    pub bits: u64,
    pub source: Source,
    pub marks: Marks,
    pub layout: MatrixLayout,
}

impl Word {
    pub const UNDEFINED: Self = Self::marked(0, Marks::UNDEFINED);

    pub const fn constant(bits: u64) -> Self {
        Self::marked(bits, Marks::empty())
    }

    pub const fn live(bits: u64) -> Self {
        Self::marked(bits, Marks::LIVE)
    }

    pub const fn marked(bits: u64, marks: Marks) -> Self {
        Self { bits, source: Source::FIXED, marks, layout: MatrixLayout(0) }
    }

    /// A result in `slot` that depends on all of the operands.
    #[inline]
    pub fn derived<'a>(bits: u64, slot: u32, operands: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut word = Self::constant(bits);
        for operand in operands {
            word.marks |= operand.marks & Marks::INHERITED;
            if operand.source != Source::FIXED {
                word.source = Source::slot(slot);
            }
        }
        word
    }

    pub fn is(self, marks: Marks) -> bool {
        self.marks.intersects(marks)
    }

    pub fn is_undefined(self) -> bool {
        self.is(Marks::UNDEFINED)
    }

    pub fn with(self, marks: Marks) -> Self {
        Self { marks: self.marks | marks, ..self }
    }

    /// For reading a float as bits.
    pub fn as_bits(self) -> Self {
        if self.is(Marks::OWN_NAN) { self.with(Marks::UNDEFINED) } else { self }
    }
}
