//! Checks what stands outside the functions: decorations, types, constants and variables.

use spirv::{Decoration, Op, StorageClass};

use super::definition::{Definition, Kind, Marks, Shape};
use super::rule::Rule;
use super::walk::{Inst, Walk};

impl<'a> Walk<'a> {
    #[inline(always)]
    pub fn declaration(&mut self, inst: &Inst<'a>, ids: &[u32]) {
        match (inst.op, inst.operands) {
            (Op::Name | Op::MemberName | Op::MemberDecorate, &[target, ref rest @ ..]) => {
                if let (false, Some(&member)) = (inst.op == Op::Name, rest.first()) {
                    let target = self.get(target);
                    let has_member =
                        target.op == Op::TypeStruct && (member as usize) < self.index.operands(target).len();
                    self.require(has_member || target.is_missing(), Rule::DecorationTarget, inst);
                }
            }
            (Op::Decorate, &[target, decoration, ..]) => self.decoration(inst, self.get(target), decoration),
            (Op::DecorateId, &[target, ..]) => {
                let is_earlier =
                    |&id: &u32| self.get(id).is_missing() || self.get(id).offset < self.get(target).offset;
                self.require(ids.iter().skip(1).all(is_earlier), Rule::DecorationOrder, inst);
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
            _ if self.get(inst.id).is(Marks::TYPE) => self.type_declaration(inst),
            _ if self.get(inst.id).is(Marks::CONSTANT) => self.constant(inst),
            _ => {}
        }
    }

    fn decoration(&self, inst: &Inst, target: &Definition, decoration: u32) {
        use Decoration::*;
        if target.op == Op::DecorationGroup || target.is_missing() {
            return;
        }
        let is_declaration = || {
            target.is_variable()
                || target.shape.kind == Kind::Pointer
                    && matches!(
                        target.op,
                        Op::FunctionParameter | Op::RawAccessChainNV | Op::BufferPointerEXT
                    )
        };
        let suits = match Decoration::from_u32(decoration) {
            Some(FPFastMathMode) => {
                return self.require(self.uses_floats(target), Rule::FastMathTarget, inst);
            }
            Some(FPRoundingMode) => {
                target.mark(Marks::ROUNDED);
                target.op == Op::FConvert
            }
            Some(NoSignedWrap | NoUnsignedWrap) => matches!(
                target.op,
                Op::IAdd
                    | Op::ISub
                    | Op::IMul
                    | Op::ShiftLeftLogical
                    | Op::SNegate
                    | Op::ExtInst
                    | Op::ExtInstWithForwardRefsKHR
            ),
            Some(NonWritable) if target.is_variable() => return target.mark(Marks::NON_WRITABLE),
            Some(
                NonWritable | NonReadable | Restrict | Aliased | RestrictPointer | AliasedPointer | Volatile
                | Coherent | Flat | NoPerspective | Centroid | Sample | Patch | Component,
            ) => is_declaration(),
            Some(Invariant | Location | Index | Binding | DescriptorSet | InputAttachmentIndex) => {
                target.is_variable()
            }
            Some(BuiltIn) => target.is_variable() || target.is(Marks::CONSTANT),
            Some(Block | BufferBlock) => {
                target.mark(Marks::BLOCK);
                target.op == Op::TypeStruct
            }
            Some(ArrayStride) => target.is(Marks::TYPE) && target.shape.count == 0,
            Some(RelaxedPrecision) => !target.is(Marks::TYPE),
            // The last is for OpSpecConstantDataKHR.
            Some(SpecId) => {
                matches!(target.op, Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse | Op::Nop)
            }
            _ => true,
        };
        self.require(suits, Rule::DecorationTarget, inst);
    }

    /// Literals are taken for ids here, which can only make the answer yes.
    fn uses_floats(&self, target: &Definition) -> bool {
        let may_hold_floats =
            |it: &Definition| matches!(it.shape.kind, Kind::Float | Kind::Other | Kind::Exotic);
        may_hold_floats(target)
            || self.index.operands(target).iter().take(8).any(|&id| may_hold_floats(self.get(id)))
    }

    fn type_declaration(&mut self, inst: &Inst<'a>) {
        let has_capability = match (inst.op, inst.operands) {
            (Op::TypeInt, [64, _]) => self.index.features.int64,
            (Op::TypeFloat, [64]) => self.index.features.float64,
            _ => true,
        };
        self.require(has_capability, Rule::Capability, inst);
        match (inst.op, inst.operands) {
            (Op::TypeArray, &[_, length]) => {
                let length = self.get(length);
                self.require(length.is(Marks::CONSTANT) || length.is_missing(), Rule::ConstantParts, inst);
                self.require(self.index.integer(length).is_none_or(|it| it > 0), Rule::Extent, inst);
            }
            (
                Op::TypeRuntimeArray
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
