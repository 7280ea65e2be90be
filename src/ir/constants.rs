//! Reading constants. A specialization constant is not one: its value is only a default.

use smallvec::{SmallVec, smallvec};
use spirv::Op;

use super::{Flags, Id, Module};

/// The bits of each component of a scalar or a vector, zero-extended.
pub type Components = SmallVec<[u64; 4]>;

impl Module {
    pub fn constant_flags(&self, id: Id) -> Flags {
        match self[id].op {
            Op::Constant | Op::ConstantTrue | Op::ConstantFalse | Op::ConstantNull => Flags::CONSTANT,
            Op::ConstantComposite if self.args(id).iter().all(|&part| self.is_constant_or_undef(part)) => {
                Flags::CONSTANT
            }
            _ => Flags::empty(),
        }
    }

    #[inline]
    pub fn is_constant(&self, id: Id) -> bool {
        self[id].is(Flags::CONSTANT)
    }

    #[inline]
    pub fn is_undef(&self, id: Id) -> bool {
        self[id].op == Op::Undef
    }

    /// Whether it is a scalar integer or float constant, written as such.
    #[inline]
    pub fn is_number(&self, id: Id) -> bool {
        self[id].op == Op::Constant
    }

    pub fn is_constant_or_undef(&self, id: Id) -> bool {
        self.is_constant(id) || self.is_undef(id)
    }

    pub fn scalar_bits(&self, id: Id) -> Option<u64> {
        if !self.is_constant(id) {
            return None;
        }
        let (scalar, 1) = self.numeric_of(id)? else { return None };
        match (self[id].op, self.literals(id)) {
            (Op::ConstantTrue, _) => Some(1),
            (Op::ConstantFalse | Op::ConstantNull, _) => Some(0),
            (Op::Constant, &[low]) => Some(u64::from(low) & scalar.mask()),
            (Op::Constant, &[low, high]) => Some(u64::from(high) << 32 | u64::from(low)),
            _ => None,
        }
    }

    /// The value of an integer constant that is not negative as an index, which is signed.
    #[inline]
    pub fn constant_index(&self, id: Id) -> Option<u32> {
        let (scalar, _) = self.numeric_of(id).filter(|&(scalar, count)| scalar.is_integer() && count == 1)?;
        let value = match (self[id].op, self.literals(id)) {
            (Op::Constant, &[low] | &[low, 0]) => low,
            (Op::ConstantNull, _) => 0,
            _ => return None,
        };
        (value >> (scalar.width.min(32) - 1) == 0).then_some(value)
    }

    pub fn components(&self, id: Id) -> Option<Components> {
        if !self.is_constant(id) {
            return None;
        }
        match (self[id].op, self.numeric_of(id)?.1) {
            (Op::ConstantNull, count) => Some(smallvec![0; count]),
            (Op::ConstantComposite, _) => self.args(id).iter().map(|&part| self.scalar_bits(part)).collect(),
            _ => Some(smallvec![self.scalar_bits(id)?]),
        }
    }

    /// The bits of a constant whose components are all the same.
    #[inline]
    pub fn splat_bits(&self, id: Id) -> Option<u64> {
        if !self.is_constant(id) {
            return None;
        }
        if self.vector_length(id).is_none() {
            return self.scalar_bits(id);
        }
        let components = self.components(id)?;
        let &first = components.first()?;
        components.iter().all(|&bits| bits == first).then_some(first)
    }
}
