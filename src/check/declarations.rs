//! Checks what stands outside the functions: entry points, types, constants and variables.

use spirv::{Decoration, Op, StorageClass};

use super::definition::{Definition, Kind, Marks, Shape};
use super::rule::Rule;
use super::walk::{Inst, Walk};
use crate::binary::Class;

impl<'a> Walk<'a> {
    #[inline(always)]
    pub fn declaration(&mut self, inst: &Inst<'a>, class: Class, ids: &[u32]) {
        match (inst.op, inst.operands) {
            (Op::DecorateId | Op::MemberDecorateIdEXT, &[target, second, ref rest @ ..]) => {
                let is_earlier =
                    |&id: &u32| self.get(id).is_missing() || self.get(id).offset < self.get(target).offset;
                self.require(ids.iter().skip(1).all(is_earlier), Rule::DecorationOrder, inst);
                if let (Op::DecorateId, Some(Decoration::ArrayStrideIdEXT), &[stride]) =
                    (inst.op, Decoration::from_u32(second), rest)
                {
                    self.size(inst, stride);
                }
            }
            (Op::EntryPoint, _) => self.usage.add_entry_point(inst, ids.len()),
            (Op::ExecutionMode, &[function, mode, value]) => self.usage.add_mode(function, mode, value),
            (Op::TypeForwardPointer, &[pointer, _]) => self.get(pointer).mark(Marks::ANNOUNCED),
            (Op::Variable | Op::UntypedVariableKHR, &[class, ..]) => {
                let is_varying = class == StorageClass::Input as u32 || class == StorageClass::Output as u32;
                if is_varying || self.index.header.at_least(1, 4) {
                    self.get(inst.id).mark(Marks::LISTED);
                }
                self.variable(inst);
            }
            (Op::Undef, _) => self.undef(inst),
            _ if class == Class::Type => self.type_declaration(inst),
            _ if class == Class::Constant => self.constant(inst),
            _ => {}
        }
    }

    fn type_declaration(&mut self, inst: &Inst<'a>) {
        let has_capability = match (inst.op, inst.operands) {
            (Op::TypeInt, [64, _]) => self.index.features.int64,
            (Op::TypeFloat, [64]) => self.index.features.float64,
            _ => true,
        };
        self.require(has_capability, Rule::Capability, inst);
        let has_handle = inst.op == Op::TypeStruct && self.get(inst.id).is(Marks::HANDLE);
        self.require(!has_handle || self.index.features.holds_handles, Rule::OpaqueMember, inst);
        self.sizes_of_type(inst);
        match (inst.op, inst.operands) {
            (
                Op::TypeArray
                | Op::TypeRuntimeArray
                | Op::TypeNodePayloadArrayAMDX
                | Op::TypeStruct
                | Op::TypePointer
                | Op::TypeUntypedPointerKHR
                | Op::Nop,
                _,
            ) => {}
            _ => {
                let is_new = self.unique_types.insert((inst.raw.opcode, inst.operands));
                self.require(is_new, Rule::UniqueType, inst);
            }
        }
    }

    fn constant(&self, inst: &Inst) {
        let own = self.get(inst.id);
        self.require(!own.is(Marks::STORAGE_ONLY), Rule::StorageOnly, inst);
        let fits = match inst.op {
            Op::ConstantTrue | Op::ConstantFalse | Op::SpecConstantTrue | Op::SpecConstantFalse => {
                own.shape == Shape::BOOL
            }
            Op::Constant | Op::SpecConstant => match own.shape.kind {
                Kind::Int | Kind::Float => {
                    own.shape.count == 1 && inst.operands.len() == usize::from(own.shape.width).div_ceil(32)
                }
                kind => kind == Kind::Exotic,
            },
            Op::ConstantNull => {
                self.require(!self.get(inst.ty).is(Marks::NOT_NULLABLE), Rule::Null, inst);
                return self.variable_pointer(inst);
            }
            Op::ConstantComposite | Op::SpecConstantComposite => {
                // `Nop` is an id that is missing, or an OpPoisonKHR.
                let is_fit = |part: &Definition| match part.op {
                    Op::SpecConstant
                    | Op::SpecConstantTrue
                    | Op::SpecConstantFalse
                    | Op::SpecConstantComposite
                    | Op::SpecConstantOp => inst.op == Op::SpecConstantComposite,
                    op => part.is(Marks::CONSTANT) || matches!(op, Op::Undef | Op::Nop),
                };
                self.require(
                    inst.operands.iter().all(|&part| is_fit(self.get(part))),
                    Rule::ConstantParts,
                    inst,
                );
                return self.parts(inst);
            }
            _ => true,
        };
        self.require(fits, Rule::Types, inst);
    }

    pub fn undef(&self, inst: &Inst) {
        let ty = self.get(inst.ty);
        self.require(ty.op != Op::TypeVoid, Rule::Types, inst);
        self.require(!ty.is(Marks::STORAGE_ONLY), Rule::StorageOnly, inst);
        let is_opaque = self.is_image_handle(ty) || ty.op == Op::TypeAccelerationStructureKHR;
        self.require(!is_opaque, Rule::OpaqueUndef, inst);
    }

    /// Bindless handles are ordinary values.
    pub fn is_image_handle(&self, ty: &Definition) -> bool {
        matches!(ty.op, Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage)
            && !self.index.features.bindless
    }
}
