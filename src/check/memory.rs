//! Checks variables, loads, stores and access chains.

use spirv::{Op, StorageClass};

use super::definition::{Kind, Marks};
use super::rule::Rule;
use super::walk::{Inst, Walk};

const ADDRESS: u32 = StorageClass::PhysicalStorageBuffer as u32;

impl Walk<'_> {
    pub fn variable(&self, inst: &Inst) {
        let (class, content, initializer) = match (self.index.pointer(inst.ty), inst.op, inst.operands) {
            (Some((class, pointee @ Some(_))), Op::Variable, [_, rest @ ..]) => {
                (class, pointee, rest.first())
            }
            (Some((class, None)), Op::UntypedVariableKHR, [_, rest @ ..]) => {
                (class, rest.first().copied(), rest.get(1))
            }
            _ => return self.require(false, Rule::Types, inst),
        };
        self.require(class == inst.operands[0], Rule::Types, inst);
        if let Some(initializer) = initializer.map(|&id| self.get(id)).filter(|it| !it.is_missing()) {
            self.require(content == Some(initializer.ty), Rule::Types, inst);
            let is_global = initializer.is_variable() && initializer.block == super::index::MODULE;
            self.require(initializer.is(Marks::CONSTANT) || is_global, Rule::ConstantParts, inst);
        }
    }

    #[inline]
    pub fn load(&self, inst: &Inst, pointer: u32) {
        let (pointer, ty) = (self.get(pointer), self.get(inst.ty));
        let fits =
            self.index.pointer(pointer.ty).is_some_and(|(_, pointee)| pointee.is_none_or(|it| it == inst.ty));
        self.require(fits, Rule::Types, inst);
        if ty.shape.count == 0 {
            self.variable_pointer(inst);
            self.require(!ty.is(Marks::STORAGE_ONLY) || ty.op == Op::TypeMatrix, Rule::StorageOnly, inst);
            if ty.op == Op::TypeAccelerationStructureKHR
                && matches!(pointer.op, Op::AccessChain | Op::InBoundsAccessChain)
                && self.index.operands(pointer).len() > 1
            {
                self.get(inst.id).mark(Marks::BLOCK_BOUND);
            }
        }
    }

    #[inline]
    pub fn store(&self, inst: &Inst, pointer: u32, value: u32) {
        use StorageClass::*;
        let (pointer, value) = (self.get(pointer), self.get(value));
        let Some((class, pointee)) = self.index.pointer(pointer.ty) else {
            return self.require(false, Rule::Types, inst);
        };
        self.require(pointee.is_none_or(|it| it == value.ty), Rule::Types, inst);
        let is_read_only = [UniformConstant, Input, PushConstant, ShaderRecordBufferKHR]
            .map(|it| it as u32)
            .contains(&class);
        self.require(!is_read_only, Rule::ReadOnly, inst);
        self.require(!pointer.is(Marks::NON_WRITABLE), Rule::NonWritable, inst);
    }

    pub fn access_chain(&self, inst: &Inst) {
        use Op::*;
        let is_typed =
            matches!(inst.op, AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain);
        let has_element = !matches!(
            inst.op,
            AccessChain | InBoundsAccessChain | UntypedAccessChainKHR | UntypedInBoundsAccessChainKHR
        );
        let Some([base, indices @ ..]) = inst.operands.get(usize::from(!is_typed)..) else { return };
        let base = self.get(*base);
        let (Some((class, pointee)), Some((result_class, result))) =
            (self.index.pointer(base.ty), self.index.pointer(inst.ty))
        else {
            return self.require(false, Rule::Types, inst);
        };
        if base.is(Marks::NON_WRITABLE) {
            self.get(inst.id).mark(Marks::NON_WRITABLE);
        }
        if has_element {
            self.variable_pointer(inst);
        }
        let mut ty = if is_typed { pointee.unwrap_or(0) } else { inst.operands[0] };
        // The element steps over whole objects, and may be negative.
        for &index in indices.iter().skip(usize::from(has_element)) {
            let (index, whole) = (self.get(index), self.get(ty));
            let value = self.index.integer(index);
            self.require(
                index.shape.is_scalar(Kind::Int) || index.shape.kind == Kind::Exotic,
                Rule::Types,
                inst,
            );
            self.require(class == ADDRESS || value.is_none_or(|it| it >= 0), Rule::NegativeIndex, inst);
            let parts = self.index.operands(whole);
            let part = match whole.op {
                TypeStruct if index.shape.kind == Kind::Exotic => return,
                TypeStruct => value.and_then(|member| parts.get(usize::try_from(member).ok()?)),
                TypeVector | TypeMatrix | TypeArray | TypeRuntimeArray => parts.first(),
                _ if whole.shape.kind == Kind::Exotic => return,
                _ => None,
            };
            ty = part.copied().unwrap_or(0);
        }
        self.require(class == result_class && ty != 0 && result == is_typed.then_some(ty), Rule::Types, inst);
    }

    /// For an instruction that may give a logical pointer only as a variable pointer.
    pub fn variable_pointer(&self, inst: &Inst) {
        let Some((class, _)) = self.index.pointer(inst.ty) else { return };
        let is_allowed = match StorageClass::from_u32(class) {
            Some(StorageClass::PhysicalStorageBuffer) => true,
            Some(StorageClass::StorageBuffer) => self.index.features.buffer_pointers,
            Some(StorageClass::Workgroup) => self.index.features.workgroup_pointers,
            _ => false,
        };
        self.require(is_allowed, Rule::LogicalPointer, inst);
    }

    /// For the type of a part that is put into a composite or taken from one.
    #[inline]
    pub fn no_logical_pointer(&self, inst: &Inst, ty: u32) {
        self.require(
            self.index.pointer(ty).is_none_or(|(class, _)| class == ADDRESS),
            Rule::LogicalPointer,
            inst,
        );
    }
}
