//! The second walk: it visits each instruction, checks where it stands, and hands it to the rules.

use rustc_hash::FxHashSet;
use spirv::{Op, StorageClass};

use super::definition::{Definition, Marks};
use super::entry_points::Usage;
use super::graph::Graph;
use super::index::{Index, MODULE, Set, op_of};
use super::layout::Section;
use super::notes;
use super::rule::{Faults, Rule};
use crate::binary::{self, Class, HEADER_WORDS, RawInst, Splitter, Syntax};
use crate::error::Error;

#[derive(Clone, Copy)]
pub struct Inst<'a> {
    pub raw: RawInst<'a>,
    pub op: Op,
    /// The result type and the result, each 0 if there is none.
    pub ty: u32,
    pub id: u32,
    /// The words after those.
    pub operands: &'a [u32],
}

/// What may come next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Module,
    Parameters,
    Variables,
    Phis,
    Body,
    BetweenBlocks,
}

pub struct Walk<'a> {
    pub index: &'a Index<'a>,
    pub graph: &'a Graph,
    pub faults: &'a Faults,
    pub block: u32,
    stage: Stage,
    pub section: Section,
    /// The id of the current function.
    pub function: u32,
    /// The current function's return type, and the types of the parameters that are still to come.
    pub return_type: u32,
    pub parameter_types: &'a [u32],
    pub unique_types: FxHashSet<(u32, &'a [u32])>,
    /// For each block, the offset of the last phi that has yet to name it.
    pub awaited_by: Vec<u32>,
    pub usage: Usage<'a>,
}

pub fn check(index: &Index, graph: &Graph, faults: &Faults) {
    let mut walk = Walk {
        index,
        graph,
        faults,
        block: MODULE,
        stage: Stage::Module,
        section: Section::Capabilities,
        function: 0,
        return_type: 0,
        parameter_types: &[],
        unique_types: FxHashSet::with_capacity_and_hasher(28, Default::default()),
        awaited_by: vec![0; index.blocks.len()],
        usage: Usage::default(),
    };
    let (mut splitter, mut offset) = (Splitter::default(), HEADER_WORDS);
    while offset < index.words.len() {
        let raw = index.at(offset as u32);
        offset += 1 + raw.operands.len();
        if notes::is_plain(raw.opcode) {
            walk.plain_note(raw);
        } else if let Some(syntax) = binary::syntax(raw.opcode) {
            walk.visit(raw, syntax, &mut splitter);
        }
    }
    if walk.stage != Stage::Module {
        faults.add(Rule::Blocks, offset, None);
    }
    walk.usage.check(index, faults);
}

impl<'a> Walk<'a> {
    #[inline(always)]
    pub fn require(&self, holds: bool, rule: Rule, inst: &Inst) {
        self.faults.require(holds, rule, inst.raw);
    }

    #[inline(always)]
    pub fn get(&self, id: u32) -> &'a Definition {
        self.index.get(id)
    }

    #[inline(always)]
    fn visit(&mut self, raw: RawInst<'a>, syntax: &Syntax, splitter: &mut Splitter) {
        let (ty, id, operands) = match (syntax.has_type, syntax.has_result, raw.operands) {
            (true, _, [ty, id, operands @ ..]) => (*ty, *id, operands),
            (false, true, [id, operands @ ..]) => (0, *id, operands),
            (false, false, operands) => (0, 0, operands),
            _ => return,
        };
        let inst = &Inst { raw, op: op_of(syntax), ty, id, operands };
        if syntax.has_type {
            let ty = self.get(ty);
            if ty.offset as usize >= raw.offset {
                self.require(false, Rule::Declared, inst);
            } else {
                self.require(ty.is(Marks::TYPE), Rule::Types, inst);
            }
        }
        self.advance(inst, syntax);
        let ids = match inst.op {
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => return self.extended(inst, splitter),
            Op::Phi => return self.phi(inst),
            _ => match syntax.outline.count_ids(operands) {
                Some(count) => &operands[..count],
                None => match splitter.split(raw, operands, &[syntax.operands]) {
                    Ok(split) => split.ids,
                    Err(error) => return self.unreadable(inst, &error),
                },
            },
        };
        self.uses(inst, ids);
        if self.block == MODULE {
            self.declaration(inst, syntax.class, ids);
        } else {
            self.operation(inst, ids);
        }
    }

    fn unreadable(&self, inst: &Inst, error: &Error) {
        self.require(matches!(error, Error::Unsupported { .. }), Rule::Encoding, inst);
    }

    /// Checks that the instruction may stand here, and moves on to the place after it.
    #[inline(always)]
    fn advance(&mut self, inst: &Inst, syntax: &Syntax) {
        use Stage::*;
        let is_in_block = matches!(self.stage, Variables | Phis | Body);
        let (is_in_place, next) = match inst.op {
            Op::Line | Op::NoLine => return,
            Op::Function => {
                self.usage.enter_function(inst.id);
                (self.section, self.function) = (Section::Functions, inst.id);
                self.block = self.index.first_block(inst.raw.offset);
                (self.stage == Module, Parameters)
            }
            Op::FunctionParameter => (self.stage == Parameters, self.stage),
            Op::FunctionEnd => {
                self.block = MODULE;
                (matches!(self.stage, BetweenBlocks | Parameters), Module)
            }
            Op::Label => {
                self.block = self.get(inst.id).block;
                self.require(self.parameter_types.is_empty(), Rule::Types, inst);
                (
                    matches!(self.stage, BetweenBlocks | Parameters),
                    if self.stage == Parameters { Variables } else { Phis },
                )
            }
            Op::Phi => return self.require(self.stage == Phis, Rule::Phi, inst),
            Op::Variable | Op::UntypedVariableKHR => {
                if self.stage == Module {
                    self.enter_section(inst, syntax.class);
                }
                let is_local = inst.operands.first() == Some(&(StorageClass::Function as u32));
                return self.require(
                    self.stage == if is_local { Variables } else { Module },
                    Rule::VariablePlace,
                    inst,
                );
            }
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR if self.stage != Body => {
                match self.index.set(inst.operands.first().copied().unwrap_or(0)) {
                    Set::Glsl => (is_in_block, Body),
                    Set::NonSemantic | Set::ShaderDebug if is_in_block => (true, Body),
                    Set::NonSemantic => (self.stage == Module, self.stage),
                    _ => return,
                }
            }
            Op::SelectionMerge | Op::LoopMerge => (is_in_block && self.precedes_its_branch(inst), Body),
            _ if self.stage == Module => return self.enter_section(inst, syntax.class),
            _ if syntax.class == Class::Other => (is_in_block, Body),
            _ if syntax.class == Class::Terminator => (is_in_block, BetweenBlocks),
            _ => return self.require(false, Rule::Layout, inst),
        };
        self.require(is_in_place, Rule::Blocks, inst);
        self.stage = next;
    }

    fn precedes_its_branch(&self, merge: &Inst) -> bool {
        let next =
            self.index.words.get(merge.raw.offset + 1 + merge.operands.len()).map(|word| word & 0xffff);
        let own = if merge.op == Op::LoopMerge { Op::Branch } else { Op::Switch };
        next == Some(Op::BranchConditional as u32) || next == Some(own as u32)
    }
}
