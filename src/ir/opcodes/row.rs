//! The columns of the opcode table.

use super::Opcode;
use super::meaning::Meaning;
use crate::ir::{Effects, Lanes, Memory, Traits};

#[derive(Clone, Copy)]
pub struct Row {
    /// What any such instruction may do. `analysis::Facts` refines this by the operands of one.
    pub effects: Effects,
    pub marks: Marks,
    pub cost: Cost,
    pub collective: Option<Collective>,
    /// For an opcode that writes a second result through a pointer, the one that returns both.
    pub as_pair: Option<Opcode>,
    /// For an atomic of which one lane can do the work of several.
    pub pooling: Option<Pooling>,
    pub(super) meaning: Meaning,
}

#[derive(Clone, Copy)]
pub struct Pooling {
    /// Gathers the operands of all lanes.
    pub reduction: Opcode,
    /// Takes what was gathered. It differs from the atomic itself where that has no operand.
    pub atomic: Opcode,
    /// What the atomic does to the old value and its operand.
    pub step: Opcode,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Marks: u32 {
        /// Its only literal is a mask of image operands.
        const IMAGE_OPERANDS = 1;
        /// Skipping it is worth a block of its own.
        const SLOW = 1 << 1;
        /// It is undefined behaviour only for a divisor of 0 or -1.
        const DIVIDES = 1 << 2;
        const ATOMIC = 1 << 3;
        /// A derivative of a value, which touches no descriptor.
        const SLOPE = 1 << 4;
        /// Its result is a whole number, or not finite.
        const ROUNDS = 1 << 5;
        /// Its result is defined for all defined operands.
        const TOTAL = 1 << 6;
        /// It may turn the lane into a helper.
        const DEMOTES = 1 << 7;
        /// It may stop the lane at once.
        const TERMINATES = 1 << 8;
        /// Its result says whether the lane is a helper.
        const SEES_HELPERS = 1 << 9;
        /// Its first operand is the scope of the lanes that take part, which must be a constant.
        const SCOPED = 1 << 10;
        /// If the same lanes run it, no operand makes it undefined behaviour.
        const ANY_OPERAND = 1 << 11;
        /// It only computes a pointer, so it can be made again wherever that is needed.
        const ADDRESSES = 1 << 12;
        /// A handle that it makes must be used in the same block.
        const BOUND_TO_BLOCK = 1 << 13;
        /// It does nothing when it runs.
        const IDLE = 1 << 14;
        /// It writes through its first operand.
        const STORES = 1 << 15;
        /// Its result is made of the members of its operands, unchanged.
        const REARRANGES = 1 << 16;
        /// It is worth simplifying where a branch has decided its condition, or one of its conditions.
        const DECIDES = 1 << 17;
        /// It orders this lane's accesses to memory, and makes no lane wait.
        const FENCE = 1 << 18;
        /// It hands the outputs on, which are then undefined.
        const EMITS = 1 << 19;
        /// Its result must have an unsigned type.
        const UNSIGNED = 1 << 20;
        /// Some operand is a scalar even where the result is a vector.
        const MIXES_SHAPES = 1 << 21;
        /// Multiplies a vector by a matrix, from either side.
        const TRANSFORMS = 1 << 22;
    }
}

/// On a GPU, which works on one component at a time.
#[derive(Clone, Copy)]
pub enum Cost {
    /// In simple operations for each component of the result.
    PerResult(u8),
    /// One for each component of the first operand.
    PerOperand,
    /// One, whatever the type.
    Flat,
}

/// How an operation on several lanes makes its result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Collective {
    /// One lane's value, chosen by the operand after it if there is one.
    Pick,
    /// The value of a lane that each lane finds from its own place.
    Exchange,
    /// Whether all or any lanes have true.
    Vote,
    /// Whether all lanes have the same value.
    Agreement,
    QuadVote,
    Ballot,
    /// It only looks at the bits of its operand.
    ReadBallot,
    /// It counts all the bits of its operand, or those below the lane's own.
    CountBallot,
    /// A reduction or a scan. It is idempotent if combining a value with itself gives exactly that value.
    Combine {
        is_idempotent: bool,
    },
    /// Something about the lane itself.
    Own,
}

impl Row {
    pub(super) const fn new(effects: Effects) -> Self {
        Self {
            effects,
            marks: Marks::empty(),
            cost: Cost::PerResult(1),
            collective: None,
            as_pair: None,
            pooling: None,
            meaning: Meaning::Unknown,
        }
    }

    pub(super) const fn with(mut self, traits: Traits) -> Self {
        self.effects.traits = self.effects.traits.union(traits);
        self
    }

    pub(super) const fn reading(mut self, memory: Memory) -> Self {
        self.effects.reads = memory;
        self
    }

    pub(super) const fn writing(mut self, memory: Memory) -> Self {
        self.effects.writes = memory;
        self
    }

    pub(super) const fn across(mut self, lanes: Lanes) -> Self {
        self.effects.lanes = lanes;
        self
    }

    pub(super) const fn marked(self, marks: Marks) -> Self {
        Self { marks: self.marks.union(marks), ..self }
    }

    pub(super) const fn costs(self, cost: Cost) -> Self {
        Self { cost, ..self }
    }

    pub(super) const fn does(self, collective: Collective) -> Self {
        Self { collective: Some(collective), ..self }
    }

    pub(super) const fn or_as_pair(self, opcode: Opcode) -> Self {
        Self { as_pair: Some(opcode), ..self }
    }

    pub(super) const fn pools(self, reduction: Opcode, atomic: Opcode, step: Opcode) -> Self {
        Self { pooling: Some(Pooling { reduction, atomic, step }), ..self }
    }

    pub(super) const fn means(self, meaning: Meaning) -> Self {
        Self { meaning, ..self }
    }
}
