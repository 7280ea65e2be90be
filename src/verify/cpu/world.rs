//! The input of one run. Both shaders see the same world.
//!
//! Memory has no sizes. An address is a *region* in its upper half and an offset in its lower, and a cell
//! of four bytes gets its value when it is first read, from the seed, its address and the type that reads it.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::number::{Kind, Scalar, fraction, mix};
use super::word::{Marks, Source, Word};

/// The top three bits of an address say what kind of memory it is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    /// A lane's own variables. The offset is a slot of the registers.
    Registers,
    /// Shared by a workgroup. It starts undefined, and nobody sees it afterwards.
    Scratch,
    /// The outputs that lanes share. They start undefined.
    Output,
    /// What the application binds, and other inputs.
    Resource,
    /// What a device address leads to.
    Device,
}

impl Space {
    pub const DEVICE_BIT: u64 = 1 << 63;

    pub fn of(address: u64) -> Self {
        *[Self::Registers, Self::Scratch, Self::Output, Self::Resource]
            .get((address >> 61) as usize)
            .unwrap_or(&Self::Device)
    }

    /// The first address of the region with this name.
    pub fn region(self, name: u64) -> u64 {
        (self as u64) << 61 | mix(name, 0) >> 35 << 32
    }

    pub fn starts_undefined(self) -> bool {
        matches!(self, Self::Scratch | Self::Output)
    }
}

pub fn region_of(address: u64) -> u64 {
    address >> 32 << 32
}

/// The place in the original's code that reads a cell.
pub type Site = u32;

/// The words of one vector may mean different things, so each has hints of its own.
pub fn site_of_word(site: Site, word: u32) -> Site {
    site ^ word << 26
}

/// What earlier runs have shown about the cells that one site reads.
#[derive(Clone, Copy, PartialEq)]
pub enum Hint {
    AtMost(u32),
    /// Values beside these bits avoid some trouble.
    Near(u32),
    Float,
    Halves,
    /// Each bit means something.
    Packed,
}

/// Cells that steering has set.
pub type Choices = FxHashMap<u64, u32>;

#[derive(Clone, Copy)]
pub struct Cell {
    pub address: u64,
    pub bits: u32,
    pub scalar: Scalar,
    pub site: Site,
}

/// How a region came from another.
#[derive(Clone, Copy)]
pub enum Descent {
    Element {
        array: u64,
        index: u64,
    },
    /// It takes the accesses beyond the end of an array.
    Outside(u64),
}

#[derive(Default)]
pub struct World {
    pub seed: u64,
    pub choices: Rc<Choices>,
    pub cells: Vec<Cell>,
    positions: FxHashMap<u64, u32>,
    pub hints: FxHashMap<Site, Hint>,
    pub descents: FxHashMap<u64, Descent>,
    /// The coordinates of the texels that were written.
    pub texels: FxHashMap<u64, [i64; 4]>,
}

impl World {
    /// Hints and names stay.
    pub fn start(&mut self, seed: u64, choices: Rc<Choices>) {
        (self.seed, self.choices) = (seed, choices);
        self.cells.clear();
        self.positions.clear();
        self.texels.clear();
    }

    pub fn hash(&self, name: u64) -> u64 {
        mix(self.seed, name)
    }

    /// The first descriptor of an array is the one that a variable without the array has.
    pub fn element(&mut self, array: u64, index: u64) -> u64 {
        if index == 0 {
            return array;
        }
        let region = Space::Resource.region(mix(array, index));
        self.descents.entry(region).or_insert(Descent::Element { array, index });
        region
    }

    pub fn outside(&mut self, array: u64, index: u64) -> u64 {
        let region = Space::of(array).region(mix(!array, index));
        self.descents.entry(region).or_insert(Descent::Outside(region_of(array)));
        region
    }

    /// The variable's own region, for one that an index has led to.
    pub fn root(&self, mut region: u64) -> u64 {
        // Two names can have one hash, so the chain may be a circle.
        for _ in 0..8 {
            let Some(&(Descent::Element { array, .. } | Descent::Outside(array))) =
                self.descents.get(&region)
            else {
                break;
            };
            region = array;
        }
        region
    }

    /// The cell at an address that is a multiple of four.
    #[inline]
    pub fn cell(&mut self, address: u64, scalar: Scalar, site: Site) -> Word {
        self.cell_or(address, scalar, site, |world| world.invent(address, scalar, site))
    }

    #[inline]
    pub fn cell_or(
        &mut self,
        address: u64,
        scalar: Scalar,
        site: Site,
        default: impl FnOnce(&Self) -> u32,
    ) -> Word {
        let position = self.positions.get(&address).map(|&it| it as usize).unwrap_or_else(|| {
            let bits = self.choices.get(&address).copied().unwrap_or_else(|| default(self));
            self.positions.insert(address, self.cells.len() as u32);
            self.cells.push(Cell { address, bits, scalar, site });
            self.cells.len() - 1
        });
        Word { source: Source::cell(position), ..Word::marked(self.cells[position].bits.into(), Marks::LIVE) }
    }

    /// A scalar that has eight bytes to itself.
    pub fn scalar(&mut self, address: u64, scalar: Scalar, site: Site) -> Word {
        let low = self.cell(address, scalar, site);
        match scalar.bits {
            64 => Word::live(self.cell(address + 4, scalar, site).bits << 32 | low.bits),
            _ => Word { bits: low.bits & scalar.mask(), ..low },
        }
    }

    fn invent(&self, address: u64, scalar: Scalar, site: Site) -> u32 {
        let hash = self.hash(address);
        let fill = |scalar: Scalar| {
            let width = scalar.bytes() * 8;
            (0..32 / width)
                .fold(0, |all, part| all | self.number(mix(hash, part.into()), scalar) << (part * width))
        };
        let bits = match (self.hints.get(&site), scalar.bits) {
            (_, 64) => self.number(self.hash(address & !7), scalar) >> ((address & 4) * 8),
            (Some(&Hint::AtMost(most)), _) => hash % (u64::from(most) + 1),
            // Results outside a domain are seldom all there is to see, so some seeds keep their own floats.
            (Some(Hint::Near(_)), _) if scalar.is_float() && self.seed % 5 >= 3 => fill(scalar),
            (Some(&Hint::Near(bits)), 32) if scalar.is_float() => {
                scalar.nearest(scalar.real(bits.into()) * (1.0 + fraction(hash) / 4.0))
            }
            (Some(&Hint::Near(bits)), _) => u64::from(bits) + hash % 4,
            (Some(Hint::Float), _) => fill(Scalar::F32),
            (Some(Hint::Halves), _) => fill(Scalar::F16),
            (Some(Hint::Packed), _) if !self.seed.is_multiple_of(4) => hash,
            _ => fill(scalar),
        };
        bits as u32
    }

    /// Seeds take turns through several ranges. Most numbers are small, as counts and colours are.
    pub fn number(&self, hash: u64, scalar: Scalar) -> u64 {
        const FLOATS: [(f64, f64); 7] =
            [(0.05, 1.0), (-1.0, 1.0), (0.0, 2.0), (0.4, 0.6), (-2.0, 6.0), (0.0, 0.2), (0.0, 1.0)];
        let style = (self.seed % 4) as usize;
        match scalar.kind {
            Kind::Float | Kind::Opaque => {
                let (low, high) = FLOATS[self.seed as usize % FLOATS.len()];
                scalar.encode(low + (high - low) * fraction(hash))
            }
            Kind::Unsigned | Kind::Signed if self.seed % 11 == 9 => (hash % 2048) & scalar.mask(),
            Kind::Pointer => Space::Device.region(hash),
            Kind::Handle => Space::Resource.region(hash) >> 32,
            Kind::Signed if style == 3 && hash >> 62 == 0 => (hash % 8).wrapping_neg() & scalar.mask(),
            _ => [1 + hash % 4, hash % 8, 1 + hash % 64, hash % 32][style] & scalar.mask(),
        }
    }
}
