//! Reading and making constants. A specialization constant is not one: its value is only a default.

use smallvec::{SmallVec, smallvec};
use spirv::Op;

use super::{Flags, Id, Ids, Inst, Module, Number, Shape};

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

    /// A member of a composite that is constant or undefined.
    pub fn constant_member(&mut self, id: Id, index: u32) -> Option<Id> {
        let ty = self.member_type(self[id].ty, index)?;
        match self[id].op {
            Op::ConstantComposite | Op::SpecConstantComposite => self.args(id).get(index as usize).copied(),
            Op::ConstantCompositeReplicateEXT => Some(self.arg(id, 0)),
            Op::Undef => self[ty].is(Flags::PLAIN).then(|| self.undef(ty)),
            Op::ConstantNull if self.numeric(ty).is_some() => Some(self.splat(ty, 0)),
            Op::ConstantNull => Some(self.null(ty)),
            _ => None,
        }
    }

    pub fn null(&mut self, ty: Id) -> Id {
        self.intern(Inst::new(Op::ConstantNull, ty), &[], &[])
    }

    pub fn undef(&mut self, ty: Id) -> Id {
        self.intern(Inst::new(Op::Undef, ty), &[], &[])
    }

    pub fn bool_constant(&mut self, value: bool) -> Id {
        let ty = self.bool_type();
        self.splat(ty, value.into())
    }

    pub fn u32_constant(&mut self, value: u32) -> Id {
        let ty = self.u32_type();
        self.splat(ty, value.into())
    }

    pub fn composite_constant(&mut self, ty: Id, members: &[Id]) -> Id {
        self.intern(Inst::new(Op::ConstantComposite, ty), members, &[])
    }

    /// A scalar or vector constant with `bits` in every component.
    pub fn splat(&mut self, ty: Id, bits: u64) -> Id {
        self.numeric_constant(ty, &[bits; 4])
    }

    /// A scalar or vector constant. Bits beyond the width and components beyond the count are ignored.
    pub fn numeric_constant(&mut self, ty: Id, components: &[u64]) -> Id {
        let scalar = match self.shape(ty) {
            Shape::Scalar(scalar) => scalar,
            Shape::Vector { component, count } => {
                let parts: Ids =
                    components[..count as usize].iter().map(|&bits| self.splat(component, bits)).collect();
                return self.composite_constant(ty, &parts);
            }
            _ => unreachable!("a numeric constant of a type that is not numeric"),
        };
        let bits = match scalar.number {
            Number::Bool => {
                let op = if components[0] & 1 == 1 { Op::ConstantTrue } else { Op::ConstantFalse };
                return self.intern(Inst::new(op, ty), &[], &[]);
            }
            // SPIR-V fills the rest of a narrow signed literal's word with its sign.
            Number::Signed => scalar.sign_extend(components[0]) as u64,
            Number::Unsigned | Number::Float => components[0] & scalar.mask(),
        };
        let words = [bits as u32, (bits >> 32) as u32];
        self.intern(Inst::new(Op::Constant, ty), &[], &words[..scalar.width.div_ceil(32) as usize])
    }
}
