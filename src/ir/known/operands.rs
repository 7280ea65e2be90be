//! The operands that leave an instruction with the meaning that the effects table gives it.

use spirv::{ExecutionMode, FPFastMathMode, GroupOperation, ImageOperands, MemoryAccess, Op, StorageClass};

use crate::ir::{Effects, Flags, Id, Inst, Module, Type};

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

/// Whether every lane's own value is among those that a group operation combines for it.
pub fn combines_own_value(operation: GroupOperation) -> bool {
    use GroupOperation::*;
    matches!(
        operation,
        Reduce | InclusiveScan | ClusteredReduce | PartitionedReduceEXT | PartitionedInclusiveScanEXT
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
        || inst.effects() != Effects::WORST
        || matches!(inst.op, ExtInstWithForwardRefsKHR | TraceRayKHR | TraceNV | TraceRayMotionNV | ExecuteCallableKHR
            | ReportIntersectionKHR | RayQueryInitializeKHR | EmitMeshTasksEXT | CooperativeMatrixLoadKHR
            | CooperativeMatrixStoreKHR | TensorLayoutSetDimensionNV | TensorLayoutSetStrideNV | TensorLayoutSliceNV
            | TensorLayoutSetBlockSizeNV | TensorLayoutSetClampValueNV)
}

#[inline]
pub fn may_refuse_constants(module: &Module, id: Id) -> bool {
    let inst = &module[id];
    inst.chain_layout().is_some()
        || inst.op == Op::CopyMemorySized
        || inst.op as u32 >= crate::binary::FIRST_OF_EXTENSIONS
}

/// Whether a constant at this position makes the module invalid. An undefined operand counts as zero,
/// which it may yet become.
pub fn refuses_operand(module: &Module, id: Id, position: usize) -> bool {
    let operand = module.arg(id, position);
    if module.is_undef(operand) && module.is_pointer(operand) {
        // An `OpUndef` is none of the instructions that may give a logical pointer to be accessed.
        return module.storage_class(operand) != Some(StorageClass::PhysicalStorageBuffer)
            && !matches!(module[id].op, Op::CopyObject | Op::Select)
            && !module[id].is(Flags::STRIPPABLE);
    }
    let is_integer = module.numeric_of(operand).is_some_and(|(scalar, _)| scalar.is_integer());
    if !module.is_constant_or_undef(operand) || !is_integer {
        return false;
    }
    let value = if module.is_undef(operand) { Some(0) } else { module.constant_index(operand) };
    match (module[id].op, module[id].chain_layout()) {
        (_, Some((_, first_index))) if position >= first_index => value.is_none(),
        // The element of a pointer chain steps over whole objects, and blocks have no neighbours.
        (_, Some((base, _))) => {
            let object = if base == 0 { module.pointee(module.arg(id, 0)) } else { Type(module.arg(id, 0)) };
            position > base && value != Some(0) && module.is_block(object)
        }
        (Op::CopyMemorySized, _) => position == 2 && value.is_none_or(|size| size == 0 || size % 4 != 0),
        (Op::SetMeshOutputsEXT, _) => {
            let limit = if position == 0 {
                ExecutionMode::OutputVertices
            } else {
                ExecutionMode::OutputPrimitivesEXT
            };
            let exceeds = |&mode: &Id| match *module.literals(mode) {
                [number, maximum] if number == limit as u32 => value.is_none_or(|count| count > maximum),
                _ => false,
            };
            module.modes.iter().any(exceeds)
        }
        _ => module
            .computed_operands
            .get(&module.origin(id))
            .is_some_and(|positions| position < 64 && positions >> position & 1 == 1),
    }
}
