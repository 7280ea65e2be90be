//! What the componentwise opcodes of the core compute from one set of scalars.

use spirv::Op;

use super::number::Scalar;

/// Why an integer operation has no result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    ShiftTooFar,
    /// This one is undefined behaviour, and not only an undefined value.
    Division,
}

/// `None` for another opcode. `scalar` is the type of `a`, and the result is still to be masked.
#[inline]
pub fn integer(op: Op, scalar: Scalar, a: u64, b: u64) -> Option<Result<u64, Failure>> {
    let (x, y) = (scalar.signed(a), scalar.signed(b));
    let overflows = a == scalar.sign_bit() && y == -1;
    Some(Ok(match op {
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::UDiv | Op::UMod | Op::SDiv | Op::SRem | Op::SMod if b == 0 => {
            return Some(Err(Failure::Division));
        }
        Op::SDiv | Op::SRem | Op::SMod if overflows => return Some(Err(Failure::Division)),
        Op::UDiv => a / b,
        Op::UMod => a % b,
        Op::SDiv => (x / y) as u64,
        Op::SRem => (x % y) as u64,
        Op::SMod => (if x % y != 0 && (x < 0) != (y < 0) { x % y + y } else { x % y }) as u64,
        Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic
            if b >= scalar.bits.into() =>
        {
            return Some(Err(Failure::ShiftTooFar));
        }
        Op::ShiftLeftLogical => a << b,
        Op::ShiftRightLogical => a >> b,
        Op::ShiftRightArithmetic => (x >> b) as u64,
        Op::SNegate => a.wrapping_neg(),
        Op::Not | Op::LogicalNot => !a,
        Op::BitwiseAnd | Op::LogicalAnd => a & b,
        Op::BitwiseOr | Op::LogicalOr => a | b,
        Op::BitwiseXor => a ^ b,
        Op::BitCount => a.count_ones().into(),
        Op::BitReverse => a.reverse_bits() >> (64 - scalar.bits),
        Op::UConvert => a,
        Op::SConvert => x as u64,
        Op::IEqual | Op::LogicalEqual => (a == b).into(),
        Op::INotEqual | Op::LogicalNotEqual => (a != b).into(),
        Op::ULessThan => (a < b).into(),
        Op::ULessThanEqual => (a <= b).into(),
        Op::UGreaterThan => (a > b).into(),
        Op::UGreaterThanEqual => (a >= b).into(),
        Op::SLessThan => (x < y).into(),
        Op::SLessThanEqual => (x <= y).into(),
        Op::SGreaterThan => (x > y).into(),
        Op::SGreaterThanEqual => (x >= y).into(),
        _ => return None,
    }))
}

/// Whether one operand with these bits decides the result, even if the other is undefined.
pub fn absorbs(op: Op, scalar: Scalar, bits: u64) -> bool {
    match op {
        Op::BitwiseAnd | Op::LogicalAnd | Op::IMul => bits == 0,
        Op::BitwiseOr | Op::LogicalOr => bits == scalar.mask(),
        _ => false,
    }
}

/// Whether the result wraps around: as signed numbers, and as unsigned ones.
pub fn wraps(op: Op, scalar: Scalar, a: u64, b: u64) -> [bool; 2] {
    let exact = |a: i128, b: i128| match op {
        Op::IAdd => Some(a + b),
        Op::ISub => Some(a - b),
        Op::IMul => a.checked_mul(b),
        Op::ShiftLeftLogical => a.checked_mul(1 << (b & 63)),
        Op::SNegate => Some(-a),
        _ => Some(0),
    };
    let half = i128::from(scalar.sign_bit());
    [
        exact(scalar.signed(a).into(), scalar.signed(b).into()).is_none_or(|it| !(-half..half).contains(&it)),
        exact(a.into(), b.into()).is_none_or(|it| !(0..2 * half).contains(&it)),
    ]
}

/// The result before rounding.
#[inline]
pub fn float(op: Op, a: f64, b: f64) -> Option<f64> {
    Some(match op {
        Op::FAdd => a + b,
        Op::FSub => a - b,
        Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => a * b,
        Op::FDiv => a / b,
        Op::FNegate => -a,
        Op::FConvert => a,
        Op::FRem => libm::fmod(a, b),
        Op::FMod => {
            let rest = libm::fmod(a, b);
            if rest != 0.0 && (rest < 0.0) != (b < 0.0) { rest + b } else { rest.copysign(b) }
        }
        Op::QuantizeToF16 => Scalar::F16.real(Scalar::F16.flushed(Scalar::F16.nearest(a))),
        _ => return None,
    })
}

#[inline]
pub fn float_test(op: Op, a: f64, b: f64) -> Option<bool> {
    let is_unordered = a.is_nan() || b.is_nan();
    Some(match op {
        Op::FOrdEqual => a == b,
        Op::FOrdNotEqual => a != b && !is_unordered,
        Op::FOrdLessThan => a < b,
        Op::FOrdLessThanEqual => a <= b,
        Op::FOrdGreaterThan => a > b,
        Op::FOrdGreaterThanEqual => a >= b,
        Op::FUnordEqual => a == b || is_unordered,
        Op::FUnordNotEqual => a != b,
        Op::FUnordLessThan => a < b || is_unordered,
        Op::FUnordLessThanEqual => a <= b || is_unordered,
        Op::FUnordGreaterThan => a > b || is_unordered,
        Op::FUnordGreaterThanEqual => a >= b || is_unordered,
        Op::IsNan => a.is_nan(),
        Op::IsInf => a.is_infinite(),
        _ => return None,
    })
}

/// The integer towards zero, or the nearest one in range, and whether it was in range.
pub fn truncate(value: f64, to: Scalar, is_signed: bool) -> (u64, bool) {
    let half = i128::from(to.sign_bit());
    let (low, high) = if is_signed { (-half, half - 1) } else { (0, 2 * half - 1) };
    let whole = value as i128;
    (whole.clamp(low, high) as u64 & to.mask(), !value.is_nan() && (low..=high).contains(&whole))
}

/// A float that rounds to any narrower format as the integer itself would.
pub fn widen(whole: i128, to: Scalar) -> f64 {
    let excess = (128 - whole.unsigned_abs().leading_zeros()).saturating_sub(53);
    let lost = (1 << excess) - 1;
    if to.bits == 64 || whole & lost == 0 { whole as f64 } else { (whole & !lost | 1 << excess) as f64 }
}

/// `None` if the field does not fit.
pub fn bit_field(op: Op, scalar: Scalar, [base, inserted, offset, count]: [u64; 4]) -> Option<u64> {
    (offset.checked_add(count)? <= scalar.bits.into()).then_some(())?;
    let mask = ((1u128 << count) - 1) as u64;
    Some(match op {
        _ if count == 0 => {
            if op == Op::BitFieldInsert {
                base
            } else {
                0
            }
        }
        Op::BitFieldInsert => base & !(mask << offset) | (inserted & mask) << offset,
        Op::BitFieldUExtract => base >> offset & mask,
        _ => ((base << (64 - offset - count)) as i64 >> (64 - count)) as u64 & scalar.mask(),
    })
}

/// The lesser number. Of a number and a NaN it is the number, and -0 is below 0.
pub fn least(a: f64, b: f64) -> f64 {
    if b.is_nan() || !a.is_nan() && a.total_cmp(&b).is_le() { a } else { b }
}

pub fn greatest(a: f64, b: f64) -> f64 {
    -least(-a, -b)
}
