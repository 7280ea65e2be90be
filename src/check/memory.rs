//! Checks variables, loads, stores, copies and access chains.

use spirv::{MemoryAccess, Op, StorageClass};

use super::definition::{Definition, Kind, Marks};
use super::index::MODULE;
use super::rule::Rule;
use super::walk::{Inst, Walk};
use crate::binary::MAX_INDICES;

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
        self.variable_pointer(&Inst { ty: content.unwrap_or(0), ..*inst });
        if let Some(initializer) = initializer.map(|&id| self.get(id)).filter(|it| !it.is_missing()) {
            self.require(content == Some(initializer.ty), Rule::Types, inst);
            let is_global = initializer.is_variable() && initializer.block == MODULE;
            self.require(initializer.is(Marks::CONSTANT) || is_global, Rule::ConstantParts, inst);
        }
    }

    #[inline]
    pub fn load(&self, inst: &Inst, pointer: u32) {
        let (pointer, ty) = (self.get(pointer), self.get(inst.ty));
        self.access(inst, pointer, inst.ty, inst.operands.get(1));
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
        let Some(class) = self.access(inst, pointer, value.ty, inst.operands.get(2)) else { return };
        self.writes(inst, pointer, class);
        if value.shape.count == 0 {
            self.require(
                !self.get(value.ty).is(Marks::HANDLE) || self.index.features.bindless,
                Rule::OpaqueStore,
                inst,
            );
        }
        if value.is(Marks::ROUNDED) {
            let is_external =
                [StorageBuffer, PhysicalStorageBuffer, Uniform, Output].map(|it| it as u32).contains(&class);
            self.require(is_external, Rule::RoundedUse, inst);
        }
    }

    /// What a load and a store have in common. Returns the storage class.
    #[inline(always)]
    fn access(&self, inst: &Inst, pointer: &Definition, ty: u32, flags: Option<&u32>) -> Option<u32> {
        let Some((class, pointee)) = self.index.pointer(pointer.ty) else {
            self.require(false, Rule::Types, inst);
            return None;
        };
        let has_size = || {
            let ty = self.get(ty);
            ty.is(Marks::TYPE) && !matches!(ty.op, Op::TypeVoid | Op::TypeRuntimeArray | Op::TypeFunction)
        };
        self.require(pointee.map_or_else(has_size, |it| it == ty), Rule::Types, inst);
        let is_aligned = || flags.is_some_and(|flags| flags & MemoryAccess::ALIGNED.bits() != 0);
        self.require(class != ADDRESS || is_aligned(), Rule::Aligned, inst);
        self.require(class == ADDRESS || pointer.op != Op::Undef, Rule::LogicalPointer, inst);
        Some(class)
    }

    #[inline(always)]
    fn writes(&self, inst: &Inst, pointer: &Definition, class: u32) {
        use StorageClass::*;
        let read_only = [UniformConstant, Input, PushConstant, ShaderRecordBufferKHR].map(|it| it as u32);
        self.require(!read_only.contains(&class), Rule::ReadOnly, inst);
        self.require(!pointer.is(Marks::NON_WRITABLE), Rule::NonWritable, inst);
    }

    /// `size` is for `OpCopyMemorySized`.
    pub fn copy(&self, inst: &Inst, pointers: [u32; 2], size: Option<u32>) {
        let [Some(target), Some(source)] = pointers.map(|id| self.index.pointer(self.get(id).ty)) else {
            return self.require(false, Rule::Types, inst);
        };
        self.require(!self.get(pointers[0]).is(Marks::NON_WRITABLE), Rule::NonWritable, inst);
        let fits = match (size.map(|id| self.get(id)), target.1, source.1) {
            (Some(size), ..) => {
                let unit = [target.0, source.0].map(|class| self.index.features.smallest_access(class));
                let is_legal = |bytes: i128| bytes > 0 && bytes % i128::from(unit[0].max(unit[1])) == 0;
                self.require(self.index.integer(size).is_none_or(is_legal), Rule::CopySize, inst);
                size.shape.is_scalar(Kind::Int)
            }
            (None, Some(target), Some(source)) => target == source,
            (None, target, source) => target.or(source).is_some(),
        };
        self.require(fits, Rule::Types, inst);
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
        self.require(indices.len() <= MAX_INDICES + usize::from(has_element), Rule::Indices, inst);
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
        if let (true, Some(&element)) = (has_element, indices.first()) {
            let steps = self.index.integer(self.get(element)).is_some_and(|it| it != 0);
            self.require(!steps || !self.get(ty).is(Marks::BLOCK), Rule::BlockElement, inst);
        }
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
                TypeVectorIdEXT
                | TypeCooperativeMatrixKHR
                | TypeCooperativeMatrixNV
                | TypeNodePayloadArrayAMDX => parts.first(),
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
