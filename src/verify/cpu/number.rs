//! The kinds of scalar, and how their bits stand for numbers.

use spirv::FPRoundingMode as Rounding;

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum Kind {
    /// A ray query, say. Its bits are a 64-bit float that sums up its past.
    #[default]
    Opaque,
    /// An image, a sampler, both, or an acceleration structure.
    Handle,
    Pointer,
    Bool,
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Scalar {
    pub kind: Kind,
    pub bits: u8,
    /// The width of a float's fraction.
    pub fraction: u8,
}

impl Default for Scalar {
    fn default() -> Self {
        Self::new(Kind::Opaque, 64)
    }
}

impl Scalar {
    pub const BOOL: Self = Self::new(Kind::Bool, 1);
    pub const U32: Self = Self::new(Kind::Unsigned, 32);
    pub const F16: Self = Self::float(16, 10);
    pub const F32: Self = Self::float(32, 23);
    pub const F64: Self = Self::float(64, 52);

    pub const fn new(kind: Kind, bits: u8) -> Self {
        Self { kind, bits, fraction: 0 }
    }

    pub const fn float(bits: u8, fraction: u8) -> Self {
        Self { kind: Kind::Float, bits, fraction }
    }

    pub fn is_float(self) -> bool {
        self.kind == Kind::Float
    }

    pub fn bytes(self) -> u32 {
        if self.kind == Kind::Bool { 4 } else { u32::from(self.bits).div_ceil(8) }
    }

    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    pub fn sign_bit(self) -> u64 {
        1 << (self.bits - 1)
    }

    pub fn signed(self, bits: u64) -> i64 {
        (bits << (64 - self.bits)) as i64 >> (64 - self.bits)
    }

    fn bias(self) -> i32 {
        (1 << (self.bits - self.fraction - 2)) - 1
    }

    fn infinity(self) -> u64 {
        self.mask() >> 1 >> self.fraction << self.fraction
    }

    /// A float's value. The formats of 8 bits and fewer are read as if they had infinities too.
    #[inline]
    pub fn real(self, bits: u64) -> f64 {
        match self.bits {
            32 => f32::from_bits(bits as u32).into(),
            64 => f64::from_bits(bits),
            _ => self.narrow_real(bits),
        }
    }

    fn narrow_real(self, bits: u64) -> f64 {
        let (size, one) = (bits & self.mask() >> 1, 1u64 << self.fraction);
        let lowest = 1 - self.bias() - i32::from(self.fraction);
        let value = match (size >> self.fraction) as i32 {
            _ if size > self.infinity() => f64::NAN,
            _ if size == self.infinity() => f64::INFINITY,
            0 => libm::ldexp(size as f64, lowest),
            exponent => libm::ldexp((size % one + one) as f64, lowest + exponent - 1),
        };
        if bits & self.sign_bit() == 0 { value } else { -value }
    }

    /// The nearest float.
    #[inline]
    pub fn nearest(self, value: f64) -> u64 {
        self.rounded(value, Rounding::RTE)
    }

    #[inline]
    pub fn rounded(self, value: f64, rounding: Rounding) -> u64 {
        match self.bits {
            // Processors disagree on the sign and the payload of a NaN.
            _ if value.is_nan() => self.infinity() | 1 << self.fraction >> 1,
            32 if rounding == Rounding::RTE => (value as f32).to_bits().into(),
            64 => value.to_bits(),
            _ => self.narrow(value, rounding),
        }
    }

    /// Counts the steps from zero, since floats of one sign are in the order of their bits.
    fn narrow(self, value: f64, rounding: Rounding) -> u64 {
        let sign = if value.is_sign_negative() { self.sign_bit() } else { 0 };
        if value.is_infinite() {
            return sign | self.infinity();
        }
        let exponent = libm::ilogb(value).max(1 - self.bias());
        let steps = libm::ldexp(value.abs(), i32::from(self.fraction) - exponent);
        let (steps, most) = match (rounding, sign == 0) {
            (Rounding::RTE, _) => (steps.round_ties_even(), self.infinity()),
            (Rounding::RTP, true) | (Rounding::RTN, false) => (steps.ceil(), self.infinity()),
            _ => (steps.floor(), self.infinity() - 1),
        };
        sign | ((((exponent + self.bias() - 1) as u64) << self.fraction) + steps as u64).min(most)
    }

    /// The float, or a zero of its sign if it is subnormal.
    pub fn flushed(self, bits: u64) -> u64 {
        if bits & self.infinity() == 0 { bits & self.sign_bit() } else { bits }
    }

    /// The value of a float or an integer.
    pub fn value(self, bits: u64) -> f64 {
        match self.kind {
            Kind::Float | Kind::Opaque => self.real(bits),
            Kind::Signed => self.signed(bits) as f64,
            _ => bits as f64,
        }
    }

    /// The reverse of [`Self::value`], as near as the type allows.
    pub fn encode(self, value: f64) -> u64 {
        match self.kind {
            Kind::Float => self.nearest(value),
            Kind::Opaque => value.to_bits(),
            _ => value as i64 as u64 & self.mask(),
        }
    }

    pub fn show(self, bits: u64) -> String {
        match self.kind {
            Kind::Float if self.bits <= 32 => format!("{:?}", self.real(bits) as f32),
            Kind::Float | Kind::Opaque => format!("{:?}", self.real(bits)),
            Kind::Signed => self.signed(bits).to_string(),
            Kind::Unsigned => bits.to_string(),
            Kind::Bool => (bits != 0).to_string(),
            Kind::Handle | Kind::Pointer => format!("{bits:#x}"),
        }
    }
}

/// A well-mixed hash, which is the same on every machine.
#[inline]
pub fn mix(a: u64, b: u64) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let round = |it: u64| (it ^ it >> 31).wrapping_mul(ODD);
    let hash = round(round(round(a.wrapping_add(ODD)) ^ b));
    hash ^ hash >> 29
}

/// A hash as a number from 0 up to 1.
pub fn fraction(hash: u64) -> f64 {
    (hash >> 40) as f64 / f64::from(1 << 24)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_are_read_and_rounded_as_another_library_does() {
        for bits in (0..=u16::MAX).filter(|&it| !half::f16::from_bits(it).is_nan()) {
            let value = half::f16::from_bits(bits).to_f32();
            assert_eq!(Scalar::F16.real(bits.into()).to_bits(), f64::from(value).to_bits());
            for near in [value, value * 1.0003, value * 0.9995, value * 1.5] {
                assert_eq!(Scalar::F16.nearest(near.into()), u64::from(half::f16::from_f32(near).to_bits()));
            }
        }
    }

    #[test]
    fn each_rounding_goes_its_own_way() {
        let round = |value| {
            [Rounding::RTE, Rounding::RTZ, Rounding::RTP, Rounding::RTN]
                .map(|it| Scalar::F16.rounded(value, it))
        };
        assert_eq!(round(1.0007), [0x3c01, 0x3c00, 0x3c01, 0x3c00]);
        assert_eq!(round(-1.0001), [0xbc00, 0xbc00, 0xbc00, 0xbc01]);
        assert_eq!(round(1e9), [0x7c00, 0x7bff, 0x7c00, 0x7bff]);
        assert_eq!(Scalar::F32.rounded(0.1, Rounding::RTZ), u64::from(0.1f32.to_bits()) - 1);
    }
}
