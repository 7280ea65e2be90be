//! Makes input from a seed: values that let real shaders do real work.
//!
//! Integers are small, so that loops end and indices fit. Each seed has its own ranges, so that a
//! test against zero or one goes both ways.

use fastrand::Rng;

use super::cells::{self, Scalar};
use super::shader::{Block, Role};

#[derive(Clone, Copy)]
struct Ranges {
    floats: (f64, f64),
    integers: (u32, u32),
    /// How often a value is exactly zero or one.
    special_share: f64,
}

const RANGES: [Ranges; 4] = [
    Ranges { floats: (0.05, 1.0), integers: (1, 4), special_share: 0.0 },
    Ranges { floats: (-1.0, 2.0), integers: (0, 3), special_share: 0.1 },
    Ranges { floats: (0.0, 1.0), integers: (8, 32), special_share: 0.0 },
    Ranges { floats: (0.0, 12.0), integers: (1, 8), special_share: 0.2 },
];

pub struct Generator {
    pub rng: Rng,
    ranges: Ranges,
    /// The device address for each such role.
    pub addresses: Vec<(Role, u64)>,
}

impl Generator {
    pub fn new(seed: u32) -> Self {
        Self {
            rng: Rng::with_seed(seed.into()),
            ranges: RANGES[seed as usize % RANGES.len()],
            addresses: Vec::new(),
        }
    }

    pub fn float(&mut self) -> f64 {
        let (low, high) = self.ranges.floats;
        low + (high - low) * self.rng.f64()
    }

    fn value(&mut self, is_integer: bool) -> f64 {
        if self.rng.f64() < self.ranges.special_share {
            self.rng.u32(0..2).into()
        } else if is_integer {
            self.rng.u32(self.ranges.integers.0..=self.ranges.integers.1).into()
        } else {
            self.float()
        }
    }

    fn bits(&mut self, scalar: Scalar, role: Role) -> u64 {
        match role {
            Role::Plain => scalar.encode(self.value(scalar.is_integer())),
            // Near the identity, so that it has an inverse and keeps things in view.
            Role::Diagonal => scalar.encode(0.7 + 0.6 * self.rng.f64()),
            Role::OffDiagonal => scalar.encode(0.4 * self.rng.f64() - 0.2),
            Role::Flags(flags) => self.bits(scalar, Role::Plain) ^ u64::from(self.rng.u32(..) & flags),
            Role::Address { .. } => {
                self.addresses.iter().find(|it| it.0 == role).or(self.addresses.first()).map_or(0, |it| it.1)
            }
            Role::FloatBits => self.bits(Scalar::F32, Role::Plain),
            Role::PackedFloats => {
                let [low, high] =
                    [(); 2].map(|()| self.bits(Scalar { bits: 16, ..Scalar::F32 }, Role::Plain));
                high << 16 | low
            }
        }
    }

    pub fn block(&mut self, block: &Block) -> Vec<u8> {
        let mut bytes = vec![0; block.size];
        block
            .fields
            .iter()
            .for_each(|field| field.cell.write(&mut bytes, self.bits(field.cell.scalar, field.role)));
        bytes
    }

    /// `count` texels or vertices.
    pub fn rows(&mut self, scalars: &[Scalar], count: usize) -> Vec<u8> {
        let mut bytes = vec![0; scalars.iter().map(|scalar| scalar.bits as usize).sum::<usize>() / 8 * count];
        cells::packed(scalars, count)
            .for_each(|cell| cell.write(&mut bytes, self.bits(cell.scalar, Role::Plain)));
        bytes
    }
}
