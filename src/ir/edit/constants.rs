//! Constants and types on request. Each is declared once, and the emitter puts it before its first use.

use spirv::{Op, StorageClass};

use super::Editor;
use crate::ir::{Flags, Id, Ids, Inst, Number, Shape, Type};

impl Editor {
    /// This outdates no analysis, since no code changes.
    fn intern(&mut self, inst: Inst, args: &[Id], literals: &[u32]) -> Id {
        self.0.intern(inst, args, literals)
    }

    pub(super) fn intern_type(&mut self, op: Op, parts: &[Type], literals: &[u32]) -> Type {
        let inst = Inst::new(op, Type::NONE).interleaved((op == Op::TypePointer).into());
        Type(self.intern(inst, bytemuck::cast_slice(parts), literals))
    }

    pub fn bool_type(&mut self) -> Type {
        self.intern_type(Op::TypeBool, &[], &[])
    }

    pub fn u32_type(&mut self) -> Type {
        self.unsigned_type(32)
    }

    pub fn unsigned_type(&mut self, width: u32) -> Type {
        self.intern_type(Op::TypeInt, &[], &[width, 0])
    }

    pub fn vector_type(&mut self, component: Type, count: u32) -> Type {
        self.intern_type(Op::TypeVector, &[component], &[count])
    }

    pub fn matrix_type(&mut self, column: Type, count: u32) -> Type {
        self.intern_type(Op::TypeMatrix, &[column], &[count])
    }

    pub fn pair_type(&mut self, first: Type, second: Type) -> Type {
        self.intern_type(Op::TypeStruct, &[first, second], &[])
    }

    pub fn pointer_type(&mut self, class: StorageClass, pointee: Type) -> Type {
        self.intern_type(Op::TypePointer, &[pointee], &[class as u32])
    }

    /// `signature` is the return type, then the parameter types.
    pub(super) fn function_type(&mut self, signature: &[Type]) -> Type {
        self.intern_type(Op::TypeFunction, signature, &[])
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

    pub fn null(&mut self, ty: Type) -> Id {
        self.intern(Inst::new(Op::ConstantNull, ty), &[], &[])
    }

    pub fn undef(&mut self, ty: Type) -> Id {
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

    pub fn composite_constant(&mut self, ty: Type, members: &[Id]) -> Id {
        self.intern(Inst::new(Op::ConstantComposite, ty), members, &[])
    }

    /// A scalar or vector constant with `bits` in every component.
    pub fn splat(&mut self, ty: Type, bits: u64) -> Id {
        self.numeric_constant(ty, &[bits; 4])
    }

    /// A scalar or vector constant. Bits beyond the width and components beyond the count are ignored.
    pub fn numeric_constant(&mut self, ty: Type, components: &[u64]) -> Id {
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
