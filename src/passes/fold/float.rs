//! One component of a float operation, worked out in `f64` and rounded to the result's width.
//!
//! Devices treat denormals, infinities and NaN in their own ways, so arithmetic folds only from and
//! to normal numbers and zero. Functions come from `libm`, which gives the same bits on every host.

use std::f64::consts::TAU;

use smallvec::SmallVec;
use spirv::Op;

use super::{Precision, Value};
use crate::ir::{GlslOp, Inst, Number, Scalar};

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

    pub fn round(self, scalar: Scalar, precision: Precision) -> Option<u64> {
        let (Exact(real) | Approximate(real)) = self;
        let bits = scalar.float_bits(real);
        let rounded = Value { scalar, bits }.ordinary()?;
        let is_exact = matches!(self, Exact(_)) && rounded == real;
        let underflows = rounded == 0.0 && real != 0.0;
        (!underflows && (is_exact || precision == Precision::Rounded)).then_some(bits)
    }
}

impl Value {
    fn is_denormal(self) -> bool {
        let smallest_normal = match self.scalar.width {
            16 => 1 << 10,
            32 => 1 << 23,
            _ => 1 << 52,
        };
        (1..smallest_normal).contains(&(self.bits & !self.scalar.sign_bit()))
    }

    /// The value of a float that is normal or zero.
    pub(super) fn ordinary(self) -> Option<f64> {
        let is_normal_float = self.scalar.number == Number::Float && !self.is_denormal();
        Some(self.scalar.float_value(self.bits)).filter(|value| is_normal_float && value.is_finite())
    }
}

pub fn evaluate(inst: &Inst, result: Scalar, values: &[Value], precision: Precision) -> Option<u64> {
    let real = match (inst.op, inst.glsl, values) {
        _ if result.number == Number::Bool => return compare(inst.op, values).map(u64::from),
        (Op::ConvertFToU | Op::ConvertFToS, _, [a]) => {
            return truncate(a.ordinary()?, inst.op == Op::ConvertFToS, result);
        }
        _ if result.number != Number::Float => return None,
        (Op::ConvertUToF, _, [a]) => from_integer(a.bits.into())?,
        (Op::ConvertSToF, _, [a]) => from_integer(a.signed().into())?,
        (_, Some(GlslOp::Ldexp), [a, exponent]) if exponent.signed().unsigned_abs() <= 14 => {
            nonzero_product(a.ordinary()?, libm::ldexp(1.0, exponent.signed() as i32))?
        }
        (op, glsl, _) => {
            let operands: SmallVec<[f64; 3]> =
                values.iter().map(|value| value.ordinary()).collect::<Option<_>>()?;
            // A device may narrow in either direction, and packing code depends on which.
            if matches!(op, Op::FConvert | Op::QuantizeToF16) {
                let narrowest = if op == Op::FConvert { result } else { Scalar { width: 16, ..result } };
                Exact(operands[0]).round(narrowest, Precision::Exact)?;
                Exact(operands[0])
            } else {
                glsl.map_or_else(|| core(op, &operands), |glsl| extended(glsl, &operands))?
            }
        }
    };
    real.round(result, precision)
}

fn compare(op: Op, values: &[Value]) -> Option<bool> {
    if values.iter().any(|value| value.is_denormal()) {
        return None;
    }
    let [a, b] = [values.first()?, values.last()?].map(|value| value.scalar.float_value(value.bits));
    let is_unordered = a.is_nan() || b.is_nan();
    Some(match op {
        Op::IsNan => is_unordered,
        Op::IsInf => a.is_infinite(),
        Op::FOrdEqual => a == b,
        Op::FOrdNotEqual => !is_unordered && a != b,
        Op::FOrdLessThan => a < b,
        Op::FOrdLessThanEqual => a <= b,
        Op::FOrdGreaterThan => a > b,
        Op::FOrdGreaterThanEqual => a >= b,
        Op::FUnordEqual => is_unordered || a == b,
        Op::FUnordNotEqual => a != b,
        Op::FUnordLessThan => is_unordered || a < b,
        Op::FUnordLessThanEqual => is_unordered || a <= b,
        Op::FUnordGreaterThan => is_unordered || a > b,
        Op::FUnordGreaterThanEqual => is_unordered || a >= b,
        _ => return None,
    })
}

fn truncate(value: f64, is_signed: bool, result: Scalar) -> Option<u64> {
    let range = if is_signed {
        -i128::from(result.sign_bit())..i128::from(result.sign_bit())
    } else {
        0..1 << result.width
    };
    let whole = value as i128;
    (range.contains(&whole) && (is_signed || value >= 0.0)).then_some(whole as u64)
}

/// Refuses what `f64` cannot hold, which would be rounded twice.
fn from_integer(value: i128) -> Option<Real> {
    (value as f64 as i128 == value).then_some(Exact(value as f64))
}

fn sum(a: f64, b: f64) -> Real {
    let sum = a + b;
    Real::exact_if(sum, sum - a == b && sum - b == a)
}

/// `None` if the product underflows even in `f64`.
fn nonzero_product(a: f64, b: f64) -> Option<Real> {
    let product = a * b;
    (product != 0.0 || a == 0.0 || b == 0.0)
        .then(|| Real::exact_if(product, libm::fma(a, b, -product) == 0.0))
}

fn is_power_of_two(value: f64) -> bool {
    libm::frexp(value).0.abs() == 0.5
}

fn core(op: Op, operands: &[f64]) -> Option<Real> {
    Some(match (op, operands) {
        (Op::FNegate, &[a]) => Exact(-a),
        (Op::FAdd, &[a, b]) => sum(a, b),
        (Op::FSub, &[a, b]) => sum(a, -b),
        (Op::FMul | Op::VectorTimesScalar, &[a, b]) => nonzero_product(a, b)?,
        // Division may be off by 2.5 units in the last place, even where the quotient is representable.
        (Op::FDiv, &[a, b]) if a == 0.0 || a / b != 0.0 => Approximate(a / b),
        // The remainder jumps where the quotient is whole, so the division must not be able to round.
        (Op::FMod | Op::FRem, &[a, b]) if a > 0.0 && b > 0.0 && is_power_of_two(b) => {
            Approximate(libm::fmod(a, b))
        }
        _ => return None,
    })
}

/// Of two zeros, a device may take either for the smaller.
fn ordered(a: f64, b: f64) -> Option<(f64, f64)> {
    (a != b || a.to_bits() == b.to_bits()).then_some((a.min(b), a.max(b)))
}

fn extended(op: GlslOp, operands: &[f64]) -> Option<Real> {
    use GlslOp::*;
    Some(match (op, operands) {
        (FAbs, &[a]) => Exact(a.abs()),
        (FSign, &[a]) if a != 0.0 => Exact(a.signum()),
        (Floor, &[a]) => Exact(libm::floor(a)),
        (Ceil, &[a]) => Exact(libm::ceil(a)),
        (Trunc, &[a]) => Exact(libm::trunc(a)),
        (RoundEven, &[a]) => Exact(libm::roundeven(a)),
        // The device chooses which way a half goes.
        (Round, &[a]) if (a - libm::trunc(a)).abs() != 0.5 => Exact(libm::round(a)),
        (Fract, &[a]) => sum(a, -libm::floor(a)),
        (FMin | NMin, &[a, b]) => Exact(ordered(a, b)?.0),
        (FMax | NMax, &[a, b]) => Exact(ordered(a, b)?.1),
        (FClamp | NClamp, &[a, low, high]) if low <= high => Exact(ordered(ordered(a, low)?.1, high)?.0),
        (Step, &[edge, a]) => Exact(if a < edge { 0.0 } else { 1.0 }),
        _ => Approximate(approximate(op, operands)?),
    })
}

/// Outside its domain a function gives NaN or an infinity here, which is then not folded.
fn approximate(op: GlslOp, operands: &[f64]) -> Option<f64> {
    use GlslOp::*;
    Some(match (op, operands) {
        (Radians, &[a]) => a * (TAU / 360.0),
        (Degrees, &[a]) => a * (360.0 / TAU),
        // Devices lose all accuracy on large angles, and noise functions depend on how.
        (Sin | Cos | Tan, &[a]) if a.abs() > TAU + 0.01 => return None,
        (Sin, &[a]) => libm::sin(a),
        (Cos, &[a]) => libm::cos(a),
        (Tan, &[a]) if libm::cos(a).abs() > 0.01 => libm::tan(a),
        (Asin, &[a]) => libm::asin(a),
        (Acos, &[a]) => libm::acos(a),
        (Atan, &[a]) => libm::atan(a),
        (Atan2, &[y, x]) if y != 0.0 || x > 0.0 => libm::atan2(y, x),
        (Sinh, &[a]) => libm::sinh(a),
        (Cosh, &[a]) => libm::cosh(a),
        (Tanh, &[a]) => libm::tanh(a),
        (Asinh, &[a]) => libm::asinh(a),
        (Acosh, &[a]) => libm::acosh(a),
        (Atanh, &[a]) => libm::atanh(a),
        (Pow, &[a, b]) if a > 0.0 || a == 0.0 && b > 0.0 => libm::pow(a.abs(), b),
        (Exp, &[a]) => libm::exp(a),
        (Exp2, &[a]) => libm::exp2(a),
        (Log, &[a]) => libm::log(a),
        (Log2, &[a]) => libm::log2(a),
        (Sqrt, &[a]) => libm::sqrt(a),
        (InverseSqrt, &[a]) => 1.0 / libm::sqrt(a),
        (Fma, &[a, b, c]) => libm::fma(a, b, c),
        (FMix, &[a, b, t]) => a * (1.0 - t) + b * t,
        (SmoothStep, &[low, high, a]) if low < high => {
            let t = ((a - low) / (high - low)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }
        _ => return None,
    })
}
