//! The operands that leave an instruction with the meaning that the effects table gives it.

use spirv::{FPFastMathMode, GroupOperation, ImageOperands, MemoryAccess, Op};

use crate::ir::{Effects, Inst};

/// A load or store with any other operand is neither moved, merged nor removed.
pub const PLAIN_ACCESS: MemoryAccess = MemoryAccess::ALIGNED.union(MemoryAccess::NONTEMPORAL);

/// The same for an access to an image.
pub const PLAIN_IMAGE_OPERANDS: ImageOperands = ImageOperands::BIAS
    .union(ImageOperands::LOD)
    .union(ImageOperands::GRAD)
    .union(ImageOperands::CONST_OFFSET)
    .union(ImageOperands::OFFSET)
    .union(ImageOperands::CONST_OFFSETS)
    .union(ImageOperands::OFFSETS)
    .union(ImageOperands::SAMPLE)
    .union(ImageOperands::MIN_LOD)
    .union(ImageOperands::SIGN_EXTEND)
    .union(ImageOperands::ZERO_EXTEND)
    .union(ImageOperands::NONTEMPORAL);

/// Whether the only literal of an opcode in the effects table is a mask of image operands.
#[inline]
pub fn has_image_operands(op: Op) -> bool {
    (Op::ImageSampleImplicitLod..=Op::ImageWrite).contains(&op)
        || (Op::ImageSparseSampleImplicitLod..=Op::ImageSparseDrefGather).contains(&op)
        || op == Op::ImageSparseRead
}

/// Whether every lane's own value is among those that a group operation combines for it.
pub fn combines_own_value(operation: u32) -> bool {
    use GroupOperation::*;
    matches!(
        GroupOperation::from_u32(operation),
        Some(Reduce | InclusiveScan | ClusteredReduce | PartitionedReduceEXT | PartitionedInclusiveScanEXT)
    )
}

/// Under FloatControls2, "precise" is written as a fast-math mode that lacks these permissions.
pub fn allows_rearranging(fast_math_mode: u32) -> bool {
    let mode = FPFastMathMode::from_bits_retain(fast_math_mode);
    mode.contains(FPFastMathMode::ALLOW_CONTRACT | FPFastMathMode::ALLOW_REASSOC)
        || mode.contains(FPFastMathMode::FAST)
}

/// Whether it is known which constants may take the place of an operand that was computed. Some
/// instructions are invalid with a constant that would merely be undefined behaviour if computed.
#[rustfmt::skip]
pub fn takes_any_constant(inst: &Inst) -> bool {
    use Op::*;
    !inst.syntax().is_of_extension()
        || Effects::of(inst) != Effects::WORST
        || matches!(inst.op, ExtInstWithForwardRefsKHR | TraceRayKHR | TraceNV | TraceRayMotionNV | ExecuteCallableKHR
            | ReportIntersectionKHR | RayQueryInitializeKHR | EmitMeshTasksEXT | CooperativeMatrixLoadKHR
            | CooperativeMatrixStoreKHR | TensorLayoutSetDimensionNV | TensorLayoutSetStrideNV | TensorLayoutSliceNV
            | TensorLayoutSetBlockSizeNV | TensorLayoutSetClampValueNV)
}
