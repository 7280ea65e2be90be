//! Checks image instructions, atomics, barriers, and the operations of subgroups.

use spirv::{ImageOperands, Op};

use super::definition::{Kind, Marks, Shape};
use super::rule::Rule;
use super::walk::{Inst, Walk};

impl Walk<'_> {
    /// Whether the types fit, which they do for every opcode that is not named here. Operands that must
    /// be constants are checked on the way.
    pub fn uses_hardware_soundly(&self, inst: &Inst, ids: &[u32]) -> bool {
        use Op::*;
        let operand = |position: usize| self.get(ids.get(position).copied().unwrap_or(0));
        let is_a = |position, ty: Op| self.get(operand(position).ty).op == ty;
        let are_like_result = |from: usize| ids.iter().skip(from).all(|&id| self.get(id).ty == inst.ty);
        let points_to = |ty| {
            self.index.pointer(operand(0).ty).is_some_and(|(_, pointee)| pointee.is_none_or(|it| it == ty))
        };
        // How many ids precede the image operands.
        let samples = |fixed| {
            self.image_operands(inst, fixed);
            is_a(0, TypeSampledImage) && matches!(operand(1).shape.kind, Kind::Float | Kind::Int)
        };
        let (constants, fits) = match inst.op {
            SampledImage => {
                self.get(inst.id).mark(Marks::BLOCK_BOUND);
                (0..0, self.get(inst.ty).op == TypeSampledImage && is_a(0, TypeImage) && is_a(1, TypeSampler))
            }
            Image => (0..0, self.get(inst.ty).op == TypeImage && is_a(0, TypeSampledImage)),
            ImageSampleImplicitLod
            | ImageSampleExplicitLod
            | ImageSampleProjImplicitLod
            | ImageSampleProjExplicitLod
            | ImageSparseSampleImplicitLod
            | ImageSparseSampleExplicitLod => (0..0, samples(2)),
            ImageSampleDrefImplicitLod
            | ImageSampleDrefExplicitLod
            | ImageSampleProjDrefImplicitLod
            | ImageSampleProjDrefExplicitLod
            | ImageSparseSampleDrefImplicitLod
            | ImageSparseSampleDrefExplicitLod
            | ImageDrefGather
            | ImageSparseDrefGather => (0..0, samples(3) && operand(2).shape.is_scalar(Kind::Float)),
            ImageGather | ImageSparseGather => (2..3, samples(3)),
            ImageFetch | ImageRead | ImageSparseFetch | ImageSparseRead | ImageWrite => {
                self.image_operands(inst, if inst.op == ImageWrite { 3 } else { 2 });
                (0..0, is_a(0, TypeImage) && operand(1).shape.kind == Kind::Int)
            }
            ImageQuerySize | ImageQuerySizeLod | ImageQueryLevels | ImageQuerySamples => {
                (0..0, is_a(0, TypeImage))
            }
            AtomicLoad | AtomicExchange | AtomicIIncrement | AtomicIDecrement | AtomicIAdd | AtomicISub
            | AtomicSMin | AtomicUMin | AtomicSMax | AtomicUMax | AtomicAnd | AtomicOr | AtomicXor
            | AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT => {
                (1..3, points_to(inst.ty) && are_like_result(3))
            }
            AtomicCompareExchange => (1..4, points_to(inst.ty) && are_like_result(4)),
            AtomicStore => (1..3, points_to(operand(3).ty)),
            CooperativeMatrixMulAddKHR | CooperativeMatrixMulAddNV => {
                ids.first_chunk().inspect(|&&matrices| self.sizes_of_product(inst, matrices));
                return true;
            }
            ControlBarrier | MemoryBarrier => (0..ids.len(), true),
            GroupNonUniformElect => (0..1, self.get(inst.ty).shape == Shape::BOOL),
            GroupNonUniformAll | GroupNonUniformAny | GroupNonUniformBallot => {
                (0..1, operand(1).shape == Shape::BOOL)
            }
            GroupNonUniformBroadcast | GroupNonUniformQuadBroadcast if !self.index.header.at_least(1, 5) => {
                self.require_constants(inst, ids.get(2..));
                (0..1, operand(1).ty == inst.ty)
            }
            GroupNonUniformBroadcast
            | GroupNonUniformBroadcastFirst
            | GroupNonUniformShuffle
            | GroupNonUniformShuffleXor
            | GroupNonUniformShuffleUp
            | GroupNonUniformShuffleDown
            | GroupNonUniformQuadBroadcast
            | GroupNonUniformQuadSwap => (0..1, operand(1).ty == inst.ty),
            GroupNonUniformIAdd
            | GroupNonUniformFAdd
            | GroupNonUniformIMul
            | GroupNonUniformFMul
            | GroupNonUniformSMin
            | GroupNonUniformUMin
            | GroupNonUniformFMin
            | GroupNonUniformSMax
            | GroupNonUniformUMax
            | GroupNonUniformFMax
            | GroupNonUniformBitwiseAnd
            | GroupNonUniformBitwiseOr
            | GroupNonUniformBitwiseXor
            | GroupNonUniformLogicalAnd
            | GroupNonUniformLogicalOr
            | GroupNonUniformLogicalXor => {
                if inst.operands.get(1) == Some(&(spirv::GroupOperation::ClusteredReduce as u32)) {
                    self.require_constants(inst, ids.get(2..));
                }
                (0..1, operand(1).ty == inst.ty)
            }
            _ => return true,
        };
        self.require_constants(inst, ids.get(constants));
        fits
    }

    /// The mask of image operands, if there is one, comes after `fixed` ids.
    fn image_operands(&self, inst: &Inst, fixed: usize) {
        let Some(&[mask, ref ids @ ..]) = inst.operands.get(fixed..) else { return };
        for constant in [ImageOperands::CONST_OFFSET, ImageOperands::CONST_OFFSETS].map(|it| it.bits()) {
            // Each lower bit brings one id, except that Grad brings two.
            let position =
                (mask & (constant - 1)).count_ones() + (mask & ImageOperands::GRAD.bits()).count_ones();
            if mask & constant != 0 {
                self.require_constants(inst, ids.get(position as usize..=position as usize));
            }
        }
    }

    fn require_constants(&self, inst: &Inst, ids: Option<&[u32]>) {
        for operand in ids.unwrap_or_default().iter().map(|&id| self.get(id)) {
            self.require(operand.is(Marks::CONSTANT) || operand.is_missing(), Rule::ConstantOperand, inst);
        }
    }
}
