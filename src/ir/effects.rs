//! What an instruction touches, and what may be done with it.

bitflags::bitflags! {
    /// A set of memory. Each storage class has a range of bits, over which its variables are spread.
    /// Memory that nothing can write has none.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Memory: u64 {
        /// Buffers and images that may overlap each other.
        const ALIASED_DEVICE = 1;
        const RESTRICT_DEVICE = 0x7f << 1;
        const WORKGROUP = 0xfff << 8;
        const OUTPUT = 0xfff << 20;
        const PRIVATE = 0xfff << 32;
        /// The function's own variables.
        const FUNCTION = 0x3ffff << 44;
        /// The variables of its callers.
        const PARAMETER = 1 << 62;
        /// Payloads and hit attributes.
        const OTHER = 1 << 63;

        const DEVICE = Self::ALIASED_DEVICE.bits() | Self::RESTRICT_DEVICE.bits();
        /// What only this invocation can see.
        const LOCAL = Self::PRIVATE.bits() | Self::FUNCTION.bits() | Self::PARAMETER.bits();
        /// What other invocations may see: outputs too, in tessellation control and mesh shaders.
        const SHARED = !Self::LOCAL.bits();
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Traits: u8 {
        /// May be removed if its result is unused.
        const DELETE = 1;
        /// May be replaced by a dominating twin, if nothing between them writes what it reads.
        const MERGE = 1 << 1;
        /// May run where it did not: no operand value makes it undefined behaviour.
        const SPECULATE = 1 << 2;
        /// Component `n` of the result depends only on component `n` of each vector operand.
        const COMPONENTWISE = 1 << 3;
        const COMMUTATIVE = 1 << 4;
        /// Does nothing but write the memory in `writes`, so it is dead if that is never read.
        const ONLY_WRITES = 1 << 5;
        /// Lanes may stop, become helpers or be regrouped here.
        const CHANGES_LANES = 1 << 6;
        /// Has no effect but its result and ordinary writes to the memory in `writes`.
        const UNOBSERVED = 1 << 7;
    }
}

/// Which other lanes the result depends on.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lanes {
    #[default]
    None,
    /// Its quad, as implicit-LOD samples do too. Any dominating twin gives the same.
    Derivative,
    Quad,
    /// The subgroup or more.
    Group,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Effects {
    pub traits: Traits,
    pub reads: Memory,
    pub writes: Memory,
    pub lanes: Lanes,
}

impl Memory {
    /// The position of each bit that is set.
    #[inline]
    pub fn positions(self) -> impl Iterator<Item = usize> {
        let remaining = std::iter::successors(Some(self.bits()), |bits| Some(bits & bits.wrapping_sub(1)));
        remaining.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as usize)
    }
}

impl Effects {
    /// It touches nothing, and nothing may be done with it.
    pub const NONE: Self =
        Self { traits: Traits::empty(), reads: Memory::empty(), writes: Memory::empty(), lanes: Lanes::None };
    /// It only computes its result, though perhaps not for all operands.
    pub const GUARDED: Self =
        Self { traits: Traits::DELETE.union(Traits::UNOBSERVED).union(Traits::MERGE), ..Self::NONE };
    pub const WORST: Self = Self {
        traits: Traits::CHANGES_LANES,
        reads: Memory::all(),
        writes: Memory::all(),
        lanes: Lanes::Group,
    };

    /// Whether all of `traits` hold.
    pub fn has(self, traits: Traits) -> bool {
        self.traits.contains(traits)
    }

    /// The effects of running both.
    pub fn and(self, other: Self) -> Self {
        Self {
            traits: self.traits & other.traits | (self.traits | other.traits) & Traits::CHANGES_LANES,
            reads: self.reads | other.reads,
            writes: self.writes | other.writes,
            lanes: self.lanes.max(other.lanes),
        }
    }
}
