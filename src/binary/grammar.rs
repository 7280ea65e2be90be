//! The grammar: rspirv's and the table of what is newer, indexed for constant-time lookup.

use std::sync::LazyLock;

use rspirv::dr::Operand;
use rspirv::grammar::{GLSL_STD_450_INSTRUCTION_TABLE, INSTRUCTION_TABLE, LogicalOperand, OperandKind};
use spirv::Op;

use super::newer;
use super::outline::Outline;

/// Stands for every opcode that [`Op`] lacks. It is a call to foreign code, which may do anything.
pub const NEWER: Op = Op::AsmCallINTEL;

pub const FIRST_OF_EXTENSIONS: u32 = 4096;

pub struct Syntax {
    /// [`NEWER`] if the opcode has no value of its own.
    pub op: Op,
    pub opcode: u32,
    /// Without the `Op`.
    pub name: &'static str,
    pub class: Class,
    pub has_type: bool,
    pub has_result: bool,
    /// The operands after the result type and the result.
    pub operands: &'static [LogicalOperand],
    pub outline: Outline,
}

/// What an opcode is for, which says where it may stand.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Class {
    /// What comes before the types and is no annotation: capabilities, entry points, strings and so on.
    Preamble,
    /// A name or a decoration.
    Annotation,
    Type,
    /// Specialization constants too.
    Constant,
    Terminator,
    /// Code, and what may stand both inside and outside functions.
    Other,
}

impl Class {
    #[rustfmt::skip]
    fn of(op: Op, opcode: u32, name: &str) -> Self {
        use Op::*;
        match op {
            Capability | Extension | ExtInstImport | MemoryModel | SamplerImageAddressingModeNV | EntryPoint
            | ExecutionMode | ExecutionModeId | String | Source | SourceContinued | SourceExtension
            | ModuleProcessed | DecorationGroup | AliasDomainDeclINTEL | AliasScopeDeclINTEL
            | AliasScopeListDeclINTEL => Self::Preamble,
            _ if matches!(op, Name | MemberName) || op.is_annotation() => Self::Annotation,
            _ if opcode == newer::ABORT || rspirv::grammar::reflect::is_block_terminator(op) => Self::Terminator,
            // The grammar's own classes file the types and constants of many extensions under "reserved".
            _ if name.starts_with("Type") => Self::Type,
            _ if name.starts_with("Constant") || name.starts_with("SpecConstant") => Self::Constant,
            _ => Self::Other,
        }
    }
}

impl Syntax {
    fn new(opcode: u32, op: Op, name: &'static str, all: &'static [LogicalOperand]) -> Self {
        let has = |kind| all.iter().take(2).any(|operand| operand.kind == kind);
        let (has_type, has_result) = (has(OperandKind::IdResultType), has(OperandKind::IdResult));
        let operands = &all[usize::from(has_type) + usize::from(has_result)..];
        let (class, outline) = (Class::of(op, opcode, name), Outline::of(operands));
        Self { op, opcode, name, class, has_type, has_result, operands, outline }
    }

    /// Whether an extension brought the opcode, even if the core has since taken it in.
    pub fn is_of_extension(&self) -> bool {
        self.opcode >= FIRST_OF_EXTENSIONS
    }
}

struct Index {
    syntaxes: Vec<Syntax>,
    position_of_opcode: Vec<u16>,
    glsl_operands: Vec<Option<&'static [LogicalOperand]>>,
    /// Decorations outnumber every other instruction, and rspirv allocates their parameters anew.
    core_decorations: Vec<Option<Vec<LogicalOperand>>>,
}

static NEWER_OPERANDS: LazyLock<Vec<Vec<LogicalOperand>>> =
    LazyLock::new(|| newer::INSTRUCTIONS.iter().map(|entry| logical(entry.2)).collect());

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let known =
        INSTRUCTION_TABLE.iter().map(|it| Syntax::new(it.opcode as u32, it.opcode, it.opname, it.operands));
    let newer = newer::INSTRUCTIONS.iter().zip(&*NEWER_OPERANDS).map(|(&(opcode, name, _), operands)| {
        Syntax::new(opcode, Op::from_u32(opcode).unwrap_or(NEWER), name, operands)
    });
    let syntaxes: Vec<Syntax> = known.chain(newer).collect();
    let mut position_of_opcode =
        vec![u16::MAX; syntaxes.iter().map(|it| it.opcode as usize + 1).max().unwrap_or(0)];
    (0..).zip(&syntaxes).for_each(|(position, syntax)| position_of_opcode[syntax.opcode as usize] = position);
    let glsl_operands =
        (0..128).map(|number| Some(GLSL_STD_450_INSTRUCTION_TABLE.lookup_opcode(number)?.operands)).collect();
    let core_decorations = (0..64).map(|word| parameters(OperandKind::Decoration, word)).collect();
    Index { syntaxes, position_of_opcode, glsl_operands, core_decorations }
});

fn logical(operands: newer::Operands) -> Vec<LogicalOperand> {
    operands.iter().map(|&(kind, quantifier)| LogicalOperand { kind, quantifier }).collect()
}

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
            $(OperandKind::$value => match spirv::$value::from_u32($word) {
                Some(value) => Operand::$value(value).additional_operands(),
                None => newer_parameters($kind, $word)?,
            },)*
            // Parameters follow in the order of their bits, which rspirv keeps only bit by bit.
            $(OperandKind::$mask => {
                let mut all = Vec::new();
                for bit in set_bits($word) {
                    all.extend(match spirv::$mask::from_bits(bit) {
                        Some(mask) => Operand::$mask(mask).additional_operands(),
                        None => newer_parameters($kind, bit)?,
                    });
                }
                all
            })*
            _ => Vec::new(),
        }
    };
}

/// The operands that follow an enumerant. `None` for an enumerant outside the grammar.
///
/// The kinds that are not listed have no parameters, and stand only on instructions and in
/// decorations that no pass looks into.
pub fn parameters(kind: OperandKind, word: u32) -> Option<Vec<LogicalOperand>> {
    Some(parameters_by_kind!(kind, word,
        values: ExecutionModel AddressingModel MemoryModel ExecutionMode StorageClass Dim ImageFormat
            FPRoundingMode FPEncoding Decoration BuiltIn GroupOperation Capability PackedVectorFormat,
        masks: ImageOperands FPFastMathMode SelectionControl LoopControl FunctionControl MemoryAccess
            RawAccessChainOperands CooperativeMatrixOperands TensorAddressingOperands TensorOperands
    ))
}

#[cold]
fn newer_parameters(kind: OperandKind, word: u32) -> Option<Vec<LogicalOperand>> {
    newer::ENUMERANTS.iter().find(|entry| (entry.0, entry.1) == (kind, word)).map(|entry| logical(entry.3))
}

fn set_bits(mut word: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = word & word.wrapping_neg();
        word ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newer_table_holds_nothing_that_rspirv_knows() {
        for &(opcode, name, operands) in newer::INSTRUCTIONS {
            let known = INSTRUCTION_TABLE.lookup_opcode(opcode);
            assert!(known.is_none_or(|it| it.opname == name && it.operands != logical(operands)), "{name}");
            assert_eq!(syntax(opcode).unwrap().name, name);
        }
        for &(kind, word, name, operands) in newer::ENUMERANTS {
            let is_known = match kind {
                OperandKind::Capability => spirv::Capability::from_u32(word).is_some(),
                OperandKind::Decoration => spirv::Decoration::from_u32(word).is_some(),
                OperandKind::ExecutionMode => spirv::ExecutionMode::from_u32(word).is_some(),
                OperandKind::FPEncoding => spirv::FPEncoding::from_u32(word).is_some(),
                OperandKind::LoopControl => spirv::LoopControl::from_bits(word).is_some(),
                OperandKind::TensorAddressingOperands => {
                    spirv::TensorAddressingOperands::from_bits(word).is_some()
                }
                _ => panic!("{kind:?} is not looked up here"),
            };
            assert!(!is_known, "{name}");
            assert_eq!(parameters(kind, word), Some(logical(operands)), "{name}");
        }
    }
}
