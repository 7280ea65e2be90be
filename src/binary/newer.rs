//! What SPIR-V has gained since rspirv's grammar was made, as of SPIRV-Headers of August 2026.
//!
//! A test fails for each entry that a later rspirv knows, so that it is then removed from here.

use rspirv::grammar::OperandKind::{self, *};
use rspirv::grammar::OperandQuantifier::{self, *};

pub type Operands = &'static [(OperandKind, OperandQuantifier)];

const TYPE: (OperandKind, OperandQuantifier) = (IdResultType, One);
const RESULT: (OperandKind, OperandQuantifier) = (IdResult, One);
const ID: (OperandKind, OperandQuantifier) = (IdRef, One);
const INTEGER: (OperandKind, OperandQuantifier) = (LiteralInteger, One);

pub const ABORT: u32 = 5121;
pub const CONSTANT_DATA: u32 = 5147;
pub const SPEC_CONSTANT_DATA: u32 = 5148;
pub const POISON: u32 = 5158;

/// An entry with an opcode that rspirv has takes the place of rspirv's.
pub(super) const INSTRUCTIONS: &[(u32, &str, Operands)] = &[
    (4195, "BitcastExtractEXT", &[TYPE, RESULT, ID, ID]),
    (4545, "ImageGatherQCOM", &[TYPE, RESULT, ID, ID, ID, ID, (ImageOperands, ZeroOrOne)]),
    (ABORT, "AbortKHR", &[ID, ID]),
    (CONSTANT_DATA, "ConstantDataKHR", &[TYPE, RESULT, (LiteralInteger, ZeroOrMore)]),
    (SPEC_CONSTANT_DATA, "SpecConstantDataKHR", &[TYPE, RESULT, (LiteralInteger, ZeroOrMore)]),
    (POISON, "PoisonKHR", &[TYPE, RESULT]),
    (5159, "FreezeKHR", &[TYPE, RESULT, ID]),
    (5304, "HitObjectRecordFromQueryEXT", &[ID, ID, ID, ID, (IdRef, ZeroOrOne)]),
    (5363, "CooperativeMatrixGetCoordinateEXT", &[TYPE, RESULT, ID, ID]),
    (6258, "PredicatedLoadINTEL", &[TYPE, RESULT, ID, ID, ID, (MemoryAccess, ZeroOrOne)]),
    (6259, "PredicatedStoreINTEL", &[ID, ID, ID, (MemoryAccess, ZeroOrOne)]),
    (6916, "FDot2MixAcc32VALVE", &[TYPE, RESULT, ID, ID, ID]),
    (6917, "FDot2MixAcc16VALVE", &[TYPE, RESULT, ID, ID, ID]),
    (6918, "FDot4MixAcc32VALVE", &[TYPE, RESULT, ID, ID, ID]),
];

/// Values, and single bits of masks, with the operands that follow them.
pub(super) const ENUMERANTS: &[(OperandKind, u32, &str, Operands)] = &[
    (Capability, 4228, "Float6EXT", &[]),
    (Capability, 4229, "Float4EXT", &[]),
    (Capability, 4230, "Float8UnsignedE8M0EXT", &[]),
    (Capability, 4231, "MXInt8EXT", &[]),
    (Capability, 4232, "BitcastExtractEXT", &[]),
    (Capability, 4539, "MultipleWaitQueuesQCOM", &[]),
    (Capability, 4543, "ImageGatherLinearQCOM", &[]),
    (Capability, 4544, "ImageGatherExtendedModesQCOM", &[]),
    (Capability, 5120, "AbortKHR", &[]),
    (Capability, 5146, "ConstantDataKHR", &[]),
    (Capability, 5156, "PoisonFreezeKHR", &[]),
    (Capability, 5181, "WeakLinkageAMD", &[]),
    (Capability, 5429, "CooperativeMatrixConversionsEXT", &[]),
    (Capability, 5438, "CooperativeMatrixGetCoordinateEXT", &[]),
    (Capability, 5447, "CooperativeMatrixDecodeVectorNV", &[]),
    (Capability, 6032, "RayTracingOpacityMicromapExecutionModeKHR", &[]),
    (Capability, 6257, "PredicatedIOINTEL", &[]),
    (Capability, 6265, "RoundedDivideSqrtINTEL", &[]),
    (Capability, 6912, "DotProductFloat16AccFloat32VALVE", &[]),
    (Capability, 6913, "DotProductFloat16AccFloat16VALVE", &[]),
    (Capability, 6914, "DotProductBFloat16AccVALVE", &[]),
    (Capability, 6915, "DotProductFloat8AccFloat32VALVE", &[]),
    (Capability, 7041, "IntrinsicSAMSUNG", &[]),
    (Decoration, 5145, "UTFEncodedKHR", &[]),
    (Decoration, 5440, "CooperativeMatrixTransposeEXT", &[]),
    (Decoration, 7040, "IntrinsicSAMSUNG", &[INTEGER]),
    (ExecutionMode, 5157, "ArithmeticPoisonKHR", &[]),
    (ExecutionMode, 6031, "OpacityMicromapIdKHR", &[ID]),
    (FPEncoding, 4223, "Float6E2M3EXT", &[]),
    (FPEncoding, 4224, "Float6E3M2EXT", &[]),
    (FPEncoding, 4225, "Float4E2M1EXT", &[]),
    (FPEncoding, 4226, "Float8UnsignedE8M0EXT", &[]),
    (FPEncoding, 4227, "MXInt8EXT", &[]),
    (LoopControl, 1 << 28, "MultipleWaitQueuesQCOM", &[INTEGER]),
    (TensorAddressingOperands, 4, "DecodeVectorFunc", &[ID]),
];

/// A short name for one of the opcodes above.
pub fn position(opcode: u32) -> Option<u8> {
    (0..).zip(INSTRUCTIONS).find(|(_, entry)| entry.0 == opcode).map(|(position, _)| position)
}

pub fn opcode(position: u8) -> u32 {
    INSTRUCTIONS[usize::from(position)].0
}
