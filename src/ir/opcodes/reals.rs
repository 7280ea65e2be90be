//! The meanings of float opcodes that need more than a line, worked out in `f64`.
//!
//! Devices treat denormals, infinities and NaN in their own ways, so arithmetic folds only from and
//! to normal numbers and zero. Functions come from `libm`, which gives the same bits on every host.

use std::f64::consts::TAU;

use super::bits::Component;
use super::meaning::{Precision, Wanted};
use crate::ir::{Number, Scalar};

/// A real result, and whether every device computes exactly it, given that it is representable.
#[derive(Clone, Copy)]
pub enum Real {
    Exact(f64),
    Approximate(f64),
}

use Real::{Approximate, Exact};

impl Real {
    fn exact_if(value: f64, is_exact: bool) -> Self {
        if is_exact { Exact(value) } else { Approximate(value) }
    }

    pub fn round(self, Wanted { scalar, precision, .. }: Wanted) -> Option<u64> {
        let (Exact(real) | Approximate(real)) = self;
        let bits = scalar.float_bits(real);
        let rounded = Component { scalar, bits }.ordinary()?;
        let is_exact = matches!(self, Exact(_)) && rounded == real;
        let underflows = rounded == 0.0 && real != 0.0;
        (!underflows && (is_exact || precision == Precision::Rounded)).then_some(bits)
    }
}

impl Component {
    /// The value of a float that is not denormal.
    pub fn comparable(self) -> Option<f64> {
        let smallest_normal = match self.scalar.width {
            16 => 1 << 10,
            32 => 1 << 23,
            _ => 1 << 52,
        };
        let is_denormal = (1..smallest_normal).contains(&(self.bits & !self.scalar.sign_bit()));
        (self.scalar.number == Number::Float && !is_denormal).then(|| self.scalar.float_value(self.bits))
    }

    /// The value of a float that is normal or zero.
    pub fn ordinary(self) -> Option<f64> {
        self.comparable().filter(|value| value.is_finite())
    }
}

/// The bits of `value` as a float of this width, if that holds it exactly.
pub fn exactly(value: f64, width: u32) -> Option<u64> {
    let scalar = Scalar { number: Number::Float, width };
    Exact(value).round(Wanted { scalar, count: 1, precision: Precision::Exact })
}

/// A device may narrow in either direction, and packing code depends on which.
pub fn narrow(value: Component, width: u32, wanted: Wanted) -> Option<u64> {
    exactly(value.ordinary()?, width)?;
    Exact(value.ordinary()?).round(wanted)
}

pub fn truncate(value: Component, is_signed: bool, Wanted { scalar, .. }: Wanted) -> Option<u64> {
    let half = i128::from(scalar.sign_bit());
    let (range, value) = (if is_signed { -half..half } else { 0..2 * half }, value.ordinary()?);
    (range.contains(&(value as i128)) && (is_signed || value >= 0.0)).then_some(value as i128 as u64)
}

/// Refuses what `f64` cannot hold, which would be rounded twice.
pub fn from_integer(value: i128, wanted: Wanted) -> Option<u64> {
    Exact(value as f64).round(wanted).filter(|_| value as f64 as i128 == value)
}

pub fn sum(a: f64, b: f64) -> Real {
    let sum = a + b;
    Real::exact_if(sum, sum - a == b && sum - b == a)
}

/// `None` if the product underflows even in `f64`.
pub fn product(a: f64, b: f64) -> Option<Real> {
    let product = a * b;
    (product != 0.0 || a == 0.0 || b == 0.0)
        .then(|| Real::exact_if(product, libm::fma(a, b, -product) == 0.0))
}

/// A half holds no higher power of two.
pub fn scale(a: f64, exponent: i64) -> Option<Real> {
    product(a, libm::ldexp(1.0, (exponent.unsigned_abs() <= 14).then_some(exponent as i32)?))
}

/// The remainder jumps where the quotient is whole, so the division must not be able to round.
pub fn remainder(a: f64, b: f64) -> Option<Real> {
    (a > 0.0 && libm::frexp(b).0 == 0.5).then(|| Approximate(libm::fmod(a, b)))
}

/// Of two zeros, a device may take either for the smaller.
pub fn ordered(a: f64, b: f64) -> Option<(f64, f64)> {
    (a != b || a.to_bits() == b.to_bits()).then_some((a.min(b), a.max(b)))
}

pub fn clamp(a: f64, low: f64, high: f64) -> Option<Real> {
    Some(Exact(ordered(ordered(a, low)?.1, high)?.0)).filter(|_| low <= high)
}

pub fn smooth_step(low: f64, high: f64, a: f64) -> Option<Real> {
    let t = ((a - low) / (high - low)).clamp(0.0, 1.0);
    (low < high).then_some(Approximate(t * t * (3.0 - 2.0 * t)))
}

/// Devices lose all accuracy on large angles, and noise functions depend on how.
pub fn of_angle(angle: f64, function: fn(f64) -> f64) -> Option<Real> {
    (angle.abs() <= TAU + 0.01).then(|| Approximate(function(angle)))
}
