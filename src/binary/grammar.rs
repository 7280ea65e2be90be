//! rspirv's grammar, indexed for constant-time lookup.

use std::sync::LazyLock;

use rspirv::dr::Operand;
use rspirv::grammar::{GLSL_STD_450_INSTRUCTION_TABLE, INSTRUCTION_TABLE, LogicalOperand, OperandKind};
use spirv::Op;

use super::outline::Outline;

pub struct Syntax {
    pub op: Op,
    pub has_type: bool,
    pub has_result: bool,
    /// The operands after the result type and the result.
    pub operands: &'static [LogicalOperand],
    pub outline: Outline,
}

struct Index {
    syntaxes: Vec<Syntax>,
    position_of_opcode: Vec<u16>,
    glsl_operands: Vec<Option<&'static [LogicalOperand]>>,
    /// Decorations outnumber every other instruction, and rspirv allocates their parameters anew.
    core_decorations: Vec<Option<Vec<LogicalOperand>>>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let (mut syntaxes, mut position_of_opcode) = (Vec::new(), Vec::new());
    for grammar in INSTRUCTION_TABLE.iter() {
        let has = |kind| grammar.operands.iter().any(|operand| operand.kind == kind);
        let (has_type, has_result) = (has(OperandKind::IdResultType), has(OperandKind::IdResult));
        let opcode = grammar.opcode as usize;
        position_of_opcode.resize(position_of_opcode.len().max(opcode + 1), u16::MAX);
        position_of_opcode[opcode] = syntaxes.len() as u16;
        let operands = &grammar.operands[usize::from(has_type) + usize::from(has_result)..];
        syntaxes.push(Syntax {
            op: grammar.opcode,
            has_type,
            has_result,
            operands,
            outline: Outline::of(operands),
        });
    }
    let parameters =
        |word| Some(Operand::Decoration(spirv::Decoration::from_u32(word)?).additional_operands());
    let glsl_operands =
        (0..128).map(|number| Some(GLSL_STD_450_INSTRUCTION_TABLE.lookup_opcode(number)?.operands)).collect();
    Index { syntaxes, position_of_opcode, glsl_operands, core_decorations: (0..64).map(parameters).collect() }
});

/// `None` for an opcode outside the grammar.
#[inline]
pub fn syntax(opcode: u32) -> Option<&'static Syntax> {
    let index = &*INDEX;
    index.syntaxes.get(usize::from(*index.position_of_opcode.get(opcode as usize)?))
}

pub fn glsl_operands(number: u32) -> Option<&'static [LogicalOperand]> {
    *INDEX.glsl_operands.get(number as usize)?
}

/// `None` unless the decoration is one of the core's.
#[inline]
pub(super) fn decoration_parameters(word: u32) -> Option<&'static [LogicalOperand]> {
    INDEX.core_decorations.get(word as usize)?.as_deref()
}

macro_rules! parameters_by_kind {
    ($kind:expr, $word:expr, values: $($value:ident)*, masks: $($mask:ident)*) => {
        match $kind {
            $(OperandKind::$value => Operand::$value(spirv::$value::from_u32($word)?).additional_operands(),)*
            // Parameters follow in the order of their bits, which rspirv keeps only bit by bit.
            $(OperandKind::$mask => {
                spirv::$mask::from_bits($word)?;
                set_bits($word)
                    .flat_map(|bit| Operand::$mask(spirv::$mask::from_bits_retain(bit)).additional_operands())
                    .collect()
            })*
            _ => Vec::new(),
        }
    };
}

/// The operands that follow an enumerant. `None` for an enumerant outside the grammar.
pub fn parameters(kind: OperandKind, word: u32) -> Option<Vec<LogicalOperand>> {
    Some(parameters_by_kind!(kind, word,
        values: ExecutionModel AddressingModel MemoryModel ExecutionMode StorageClass Dim ImageFormat
            FPRoundingMode FPEncoding Decoration BuiltIn GroupOperation Capability PackedVectorFormat,
        masks: ImageOperands FPFastMathMode SelectionControl LoopControl FunctionControl MemoryAccess
            RawAccessChainOperands CooperativeMatrixOperands TensorAddressingOperands TensorOperands
    ))
}

fn set_bits(mut word: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = word & word.wrapping_neg();
        word ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}
