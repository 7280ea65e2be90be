//! The meanings of integer opcodes that need more than a line. The caller cuts a result to its width.

use crate::ir::Scalar;

/// One component of a constant.
#[derive(Clone, Copy)]
pub struct Component {
    pub scalar: Scalar,
    pub bits: u64,
}

impl Component {
    pub fn signed(self) -> i64 {
        self.scalar.sign_extend(self.bits)
    }

    /// This value, if `shifted` may be shifted that far.
    pub fn distance_in(self, shifted: Self) -> Option<u64> {
        (self.bits < shifted.scalar.width.into()).then_some(self.bits)
    }
}

pub fn signed_quotient(a: Component, b: Component) -> Option<u64> {
    let overflows = a.bits == a.scalar.sign_bit() && b.signed() == -1;
    a.signed().checked_div(b.signed()).filter(|_| !overflows).map(|it| it as u64)
}

pub fn clamp<T: Ord>(value: T, low: T, high: T) -> Option<T> {
    (low <= high).then(|| value.clamp(low, high))
}

/// The position of the highest bit that is set, or -1.
pub fn highest(bits: u64) -> Option<u64> {
    Some(bits.checked_ilog2().map_or(u64::MAX, u64::from))
}

/// `count` low bits, if the field lies within the base.
fn field_mask(base: Component, offset: Component, count: Component) -> Option<u64> {
    let fits = offset.bits.checked_add(count.bits)? <= u64::from(base.scalar.width);
    fits.then(|| u64::MAX.checked_shr(64 - count.bits as u32).unwrap_or(0))
}

pub fn extract_field(base: Component, offset: Component, count: Component) -> Option<u64> {
    Some(base.bits.checked_shr(offset.bits as u32).unwrap_or(0) & field_mask(base, offset, count)?)
}

pub fn extract_signed_field(base: Component, offset: Component, count: Component) -> Option<u64> {
    let field = extract_field(base, offset, count)?;
    Some(Scalar { width: count.bits.max(1) as u32, ..base.scalar }.sign_extend(field) as u64)
}

pub fn insert_field(base: Component, insert: Component, offset: Component, count: Component) -> Option<u64> {
    let place = |bits: u64| bits.checked_shl(offset.bits as u32).unwrap_or(0);
    let mask = place(field_mask(base, offset, count)?);
    Some(base.bits & !mask | place(insert.bits) & mask)
}
