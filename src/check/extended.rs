//! Checks extended instructions, and the debug information that is made of them.

use spirv::Op;

use super::definition::Marks;
use super::index::{MODULE, Set};
use super::layout::Section;
use super::rule::Rule;
use super::walk::{Inst, Walk};
use crate::binary::Splitter;

// All three debug sets give these the same numbers. Only the non-semantic one has those from 101.
const INFO_NONE: u32 = 0;
const TYPE_COMPOSITE: u32 = 10;
const GLOBAL_VARIABLE: u32 = 18;
const FUNCTION: u32 = 20;
const SCOPE: u32 = 23;
const NO_SCOPE: u32 = 24;
const DECLARE: u32 = 28;
const VALUE: u32 = 29;
const FUNCTION_DEFINITION: u32 = 101;
const LINE: u32 = 103;
const NO_LINE: u32 = 104;

impl<'a> Walk<'a> {
    pub fn extended(&mut self, inst: &Inst<'a>, splitter: &mut Splitter) {
        let &[import, number, ref arguments @ ..] = inst.operands else {
            return self.require(false, Rule::Encoding, inst);
        };
        self.require((self.get(import).offset as usize) < inst.raw.offset, Rule::Declared, inst);
        let set = self.index.set(import);
        if inst.op == Op::ExtInstWithForwardRefsKHR {
            let looks_ahead = arguments.iter().any(|&id| self.get(id).offset as usize >= inst.raw.offset);
            let is_non_semantic = matches!(set, Set::NonSemantic | Set::ShaderDebug);
            self.require(looks_ahead && is_non_semantic, Rule::ForwardReference, inst);
        }
        match set {
            Set::Glsl => {
                self.uses(inst, arguments);
                self.glsl(inst, number, arguments);
            }
            Set::NonSemantic | Set::ShaderDebug => {
                self.get(inst.id).mark(Marks::NON_SEMANTIC);
                self.uses(inst, arguments);
            }
            Set::Debug(table) | Set::Tabled(table) => {
                let grammar = table.lookup_opcode(number).map(|it| it.operands);
                if let Some(Ok(split)) = grammar.map(|it| splitter.split(inst.raw, arguments, &[it])) {
                    self.uses(inst, split.ids);
                }
            }
            Set::Unknown => {}
        }
        if matches!(set, Set::ShaderDebug | Set::Debug(_)) {
            self.require(self.is_in_place(number), Rule::DebugPlace, inst);
            self.require(self.names_its_subject(number, arguments), Rule::DebugOperand, inst);
        }
    }

    /// Whether an `OpExtInst` may name later ids, as two kinds do in the older debug sets.
    pub fn debug_may_look_ahead(&self, inst: &Inst) -> bool {
        matches!(self.index.set(inst.operands[0]), Set::Debug(_))
            && matches!(inst.operands[1], TYPE_COMPOSITE | FUNCTION)
    }

    fn is_in_place(&self, number: u32) -> bool {
        match number {
            FUNCTION_DEFINITION => {
                self.block != MODULE && self.index.blocks[self.block as usize].function == self.block
            }
            SCOPE | NO_SCOPE | DECLARE | VALUE | LINE | NO_LINE => self.block != MODULE,
            _ => self.section != Section::Functions,
        }
    }

    fn names_its_subject(&self, number: u32, arguments: &[u32]) -> bool {
        match (number, arguments) {
            (DECLARE, &[_, variable, ..]) => {
                let variable = self.get(variable);
                variable.is_variable() || variable.op == Op::FunctionParameter || variable.is_missing()
            }
            (GLOBAL_VARIABLE, &[_, _, _, _, _, _, _, variable, ..]) => {
                let variable = self.get(variable);
                let is_none =
                    variable.op == Op::ExtInst && self.index.operands(variable).get(1) == Some(&INFO_NONE);
                is_none || variable.is_variable() || variable.is(Marks::CONSTANT) || variable.is_missing()
            }
            (FUNCTION_DEFINITION, &[_, function]) => function == self.function || self.block == MODULE,
            _ => true,
        }
    }
}
