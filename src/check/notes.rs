//! Checks names and decorations.
//!
//! Four opcodes make up a third of a typical module, so every walk deals with them before it looks at
//! the grammar.

use spirv::{Decoration, Op};

use super::definition::{Definition, Kind, Marks};
use super::layout::Section;
use super::rule::Rule;
use super::walk::Walk;
use crate::binary::RawInst;

pub const NAME: u32 = Op::Name as u32;
pub const MEMBER_NAME: u32 = Op::MemberName as u32;
pub const DECORATE: u32 = Op::Decorate as u32;
pub const MEMBER_DECORATE: u32 = Op::MemberDecorate as u32;

/// Whether the instruction is a name or a decoration whose only id is its target.
#[inline(always)]
pub fn is_plain(opcode: u32) -> bool {
    matches!(opcode, NAME | MEMBER_NAME | DECORATE | MEMBER_DECORATE)
}

impl Walk<'_> {
    #[inline(always)]
    pub fn plain_note(&mut self, raw: RawInst) {
        let section = if raw.opcode <= MEMBER_NAME { Section::Names } else { Section::Decorations };
        self.faults.require(self.section <= section, Rule::Layout, raw);
        self.section = section;
        let &[target, second, ..] = raw.operands else {
            return self.faults.require(false, Rule::Encoding, raw);
        };
        let target = self.get(target);
        match raw.opcode {
            _ if target.is_missing() => self.faults.require(false, Rule::Declared, raw),
            NAME => {
                self.faults.require(target.ty == 0 || !target.is(Marks::STORAGE_ONLY), Rule::StorageOnly, raw)
            }
            DECORATE => self.decoration(raw, target, second),
            _ => {
                let length = self.index.words[target.offset as usize] >> 16;
                let has_member = target.op == Op::TypeStruct && second < length - 2;
                self.faults.require(has_member, Rule::DecorationTarget, raw);
            }
        }
    }

    #[inline(always)]
    fn decoration(&self, raw: RawInst, target: &Definition, decoration: u32) {
        use Decoration::*;
        if target.op == Op::DecorationGroup {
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
                return self.faults.require(self.uses_floats(target), Rule::FastMathTarget, raw);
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
        self.faults.require(suits, Rule::DecorationTarget, raw);
    }

    /// Literals are taken for ids here, which can only make the answer yes.
    fn uses_floats(&self, target: &Definition) -> bool {
        let may_hold_floats =
            |it: &Definition| matches!(it.shape.kind, Kind::Float | Kind::Other | Kind::Exotic);
        may_hold_floats(target)
            || self.index.operands(target).iter().take(8).any(|&id| may_hold_floats(self.get(id)))
    }
}
