//! One component of an integer or boolean operation. The caller cuts the result to its width.

use spirv::Op;

use super::Value;
use crate::ir::{GlslOp, Inst, Scalar};

impl Value {
    pub(super) fn signed(self) -> i64 {
        self.scalar.sign_extend(self.bits)
    }
}

pub fn evaluate(inst: &Inst, result: Scalar, values: &[Value]) -> Option<u64> {
    match (inst.glsl, values) {
        (Some(op), _) => extended(op, values),
        (None, &[a]) => unary(inst.op, a),
        (None, &[a, b]) => binary(inst.op, a, b),
        (None, &[base, offset, count]) if matches!(inst.op, Op::BitFieldSExtract | Op::BitFieldUExtract) => {
            let field =
                base.bits.checked_shr(offset.bits as u32).unwrap_or(0) & field_mask(result, offset, count)?;
            let is_signed = inst.op == Op::BitFieldSExtract && count.bits != 0;
            Some(if is_signed {
                Scalar { width: count.bits as u32, ..result }.sign_extend(field) as u64
            } else {
                field
            })
        }
        (None, &[base, insert, offset, count]) if inst.op == Op::BitFieldInsert => {
            let place = |bits: u64| bits.checked_shl(offset.bits as u32).unwrap_or(0);
            let mask = place(field_mask(result, offset, count)?);
            Some(base.bits & !mask | place(insert.bits) & mask)
        }
        _ => None,
    }
}

/// `count` low bits, if the field lies within the type.
fn field_mask(scalar: Scalar, offset: Value, count: Value) -> Option<u64> {
    let fits = offset.bits.checked_add(count.bits)? <= u64::from(scalar.width);
    fits.then(|| u64::MAX.checked_shr(64 - count.bits as u32).unwrap_or(0))
}

fn unary(op: Op, a: Value) -> Option<u64> {
    Some(match op {
        Op::SNegate => a.bits.wrapping_neg(),
        Op::Not | Op::LogicalNot => !a.bits,
        Op::UConvert => a.bits,
        Op::SConvert => a.signed() as u64,
        Op::BitCount => a.bits.count_ones().into(),
        Op::BitReverse => a.bits.reverse_bits() >> (64 - a.scalar.width),
        _ => return None,
    })
}

fn binary(op: Op, a: Value, b: Value) -> Option<u64> {
    let (x, y, signed_x, signed_y) = (a.bits, b.bits, a.signed(), b.signed());
    let shift = (y < u64::from(a.scalar.width)).then_some(y);
    Some(match op {
        Op::IAdd => x.wrapping_add(y),
        Op::ISub => x.wrapping_sub(y),
        Op::IMul => x.wrapping_mul(y),
        Op::UDiv => x.checked_div(y)?,
        Op::UMod => x.checked_rem(y)?,
        Op::SDiv if x != a.scalar.sign_bit() || signed_y != -1 => signed_x.checked_div(signed_y)? as u64,
        // Vulkan leaves the remainder of negative operands undefined, and devices differ.
        Op::SRem | Op::SMod if signed_x >= 0 && signed_y > 0 => x % y,
        Op::ShiftLeftLogical => x << shift?,
        Op::ShiftRightLogical => x >> shift?,
        Op::ShiftRightArithmetic => (signed_x >> shift?) as u64,
        Op::BitwiseAnd | Op::LogicalAnd => x & y,
        Op::BitwiseOr | Op::LogicalOr => x | y,
        Op::BitwiseXor => x ^ y,
        Op::IEqual | Op::LogicalEqual => (x == y).into(),
        Op::INotEqual | Op::LogicalNotEqual => (x != y).into(),
        Op::ULessThan => (x < y).into(),
        Op::ULessThanEqual => (x <= y).into(),
        Op::UGreaterThan => (x > y).into(),
        Op::UGreaterThanEqual => (x >= y).into(),
        Op::SLessThan => (signed_x < signed_y).into(),
        Op::SLessThanEqual => (signed_x <= signed_y).into(),
        Op::SGreaterThan => (signed_x > signed_y).into(),
        Op::SGreaterThanEqual => (signed_x >= signed_y).into(),
        _ => return None,
    })
}

fn extended(op: GlslOp, values: &[Value]) -> Option<u64> {
    let highest_bit = |bits: u64| bits.checked_ilog2().map_or(u64::MAX, u64::from);
    Some(match (op, values) {
        (GlslOp::SAbs, [a]) => a.signed().unsigned_abs(),
        (GlslOp::SSign, [a]) => a.signed().signum() as u64,
        (GlslOp::FindILsb, [a]) => highest_bit(a.bits & a.bits.wrapping_neg()),
        (GlslOp::FindUMsb, [a]) => highest_bit(a.bits),
        (GlslOp::FindSMsb, [a]) => highest_bit(a.signed().max(!a.signed()) as u64),
        (GlslOp::UMin, [a, b]) => a.bits.min(b.bits),
        (GlslOp::UMax, [a, b]) => a.bits.max(b.bits),
        (GlslOp::SMin, [a, b]) => a.signed().min(b.signed()) as u64,
        (GlslOp::SMax, [a, b]) => a.signed().max(b.signed()) as u64,
        (GlslOp::UClamp, [a, low, high]) if low.bits <= high.bits => a.bits.clamp(low.bits, high.bits),
        (GlslOp::SClamp, [a, low, high]) if low.signed() <= high.signed() => {
            a.signed().clamp(low.signed(), high.signed()) as u64
        }
        _ => return None,
    })
}
