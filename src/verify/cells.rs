//! The numbers in a buffer or an image: where each is, and how it is encoded.

use std::fmt;

use wgpu::TextureFormat;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Number {
    Unsigned,
    Signed,
    /// With 10 or 11 bits it has no sign.
    Float,
    Unorm,
    Snorm,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Scalar {
    pub number: Number,
    pub bits: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    Integer(i128),
    Float(f64),
}

impl Value {
    pub fn as_float(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(value) => value,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Integer(value) => value.fmt(f),
            Self::Float(value) if f64::from(value as f32) == value => write!(f, "{:?}", value as f32),
            Self::Float(value) => write!(f, "{value:?}"),
        }
    }
}

impl Scalar {
    pub const U32: Self = Self { number: Number::Unsigned, bits: 32 };
    pub const F32: Self = Self { number: Number::Float, bits: 32 };

    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    pub fn is_integer(self) -> bool {
        matches!(self.number, Number::Unsigned | Number::Signed)
    }

    pub fn encode(self, value: f64) -> u64 {
        let bits = match (self.number, self.bits) {
            (Number::Float, 64) => value.to_bits(),
            (Number::Float, 32) => (value as f32).to_bits().into(),
            (Number::Float, 16) => half::f16::from_f64(value).to_bits().into(),
            (Number::Float, bits) => (half::f16::from_f64(value.abs()).to_bits() >> (15 - bits)).into(),
            (Number::Unorm, _) => (value.clamp(0.0, 1.0) * self.mask() as f64).round() as u64,
            (Number::Snorm, _) => (value.clamp(-1.0, 1.0) * (self.mask() / 2) as f64).round() as i64 as u64,
            (Number::Unsigned | Number::Signed, _) => value as i64 as u64,
        };
        bits & self.mask()
    }

    pub fn decode(self, bits: u64) -> Value {
        let signed = (bits << (64 - self.bits)) as i64 >> (64 - self.bits);
        match (self.number, self.bits) {
            (Number::Unsigned, _) => Value::Integer(bits.into()),
            (Number::Signed, _) => Value::Integer(signed.into()),
            (Number::Float, 64) => Value::Float(f64::from_bits(bits)),
            (Number::Float, 32) => Value::Float(f32::from_bits(bits as u32).into()),
            (Number::Float, width) => {
                Value::Float(half::f16::from_bits((bits as u16) << 15u32.saturating_sub(width)).into())
            }
            (Number::Unorm, _) => Value::Float(bits as f64 / self.mask() as f64),
            (Number::Snorm, _) => Value::Float(signed as f64 / (self.mask() / 2) as f64),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Cell {
    pub bit_offset: usize,
    pub scalar: Scalar,
}

impl Cell {
    fn bytes(self) -> std::ops::Range<usize> {
        self.bit_offset / 8..(self.bit_offset + self.scalar.bits as usize).div_ceil(8)
    }

    pub fn read(self, memory: &[u8]) -> u64 {
        let whole =
            memory[self.bytes()].iter().rev().fold(0u128, |whole, &byte| whole << 8 | u128::from(byte));
        (whole >> (self.bit_offset % 8)) as u64 & self.scalar.mask()
    }

    pub fn write(self, memory: &mut [u8], bits: u64) {
        let [bits, mask] = [bits & self.scalar.mask(), self.scalar.mask()]
            .map(|it| (u128::from(it) << (self.bit_offset % 8)).to_le_bytes());
        for (position, byte) in memory[self.bytes()].iter_mut().enumerate() {
            *byte = *byte & !mask[position] | bits[position];
        }
    }
}

/// The channels of one texel of a format that the harness uses.
pub fn channels(format: TextureFormat) -> Vec<Scalar> {
    use TextureFormat::*;
    let number = match format.sample_type(None, None) {
        Some(wgpu::TextureSampleType::Uint) => Number::Unsigned,
        Some(wgpu::TextureSampleType::Sint) => Number::Signed,
        _ => match format {
            R8Unorm | Rg8Unorm | Rgba8Unorm | R16Unorm | Rg16Unorm | Rgba16Unorm | Rgb10a2Unorm
            | Depth16Unorm => Number::Unorm,
            R8Snorm | Rg8Snorm | Rgba8Snorm | R16Snorm | Rg16Snorm | Rgba16Snorm => Number::Snorm,
            _ => Number::Float,
        },
    };
    let count = u32::from(format.components());
    let widths = match format {
        Rg11b10Ufloat => vec![11, 11, 10],
        Rgb10a2Unorm | Rgb10a2Uint => vec![10, 10, 10, 2],
        _ => vec![format.block_copy_size(None).unwrap_or(4) * 8 / count; count as usize],
    };
    widths.into_iter().map(|bits| Scalar { number, bits }).collect()
}

/// Cells for `count` runs of `scalars`, without gaps.
pub fn packed(scalars: &[Scalar], count: usize) -> impl Iterator<Item = Cell> {
    scalars.iter().cycle().take(scalars.len() * count).scan(0, |end, &scalar| {
        let bit_offset = std::mem::replace(end, *end + scalar.bits as usize);
        Some(Cell { bit_offset, scalar })
    })
}
