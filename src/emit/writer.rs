//! Writes single instructions, and numbers their ids.

use spirv::Op;

use crate::binary::Class;
use crate::error::{Error, Result};
use crate::ir::{DebugOp, Flags, Id, IdMap, Location, Module, Place};

pub struct Writer<'a> {
    pub module: &'a Module,
    pub words: Vec<u32>,
    /// Each result that has names or decorations, with the number it was written as.
    pub annotated: Vec<(Id, u32)>,
    numbers: IdMap<u32>,
    /// The declarations and functions so far. Only kept if the module may refer forward.
    is_declared: Option<IdMap<bool>>,
    next_number: u32,
    keeps_input_numbers: bool,
    /// The markers in force in the output.
    place: Place,
    fault: Option<String>,
}

impl<'a> Writer<'a> {
    /// Without a first number, whatever was in the input keeps its own.
    pub fn new(module: &'a Module, first_number: Option<u32>, capacity: usize) -> Self {
        Self {
            module,
            words: Vec::with_capacity(capacity),
            annotated: Vec::with_capacity(capacity / 16),
            numbers: IdMap::new(module.extent()),
            is_declared: module.has_forward_references.then(IdMap::default),
            next_number: first_number.unwrap_or(module.header.bound),
            keeps_input_numbers: first_number.is_none(),
            place: Place::default(),
            fault: None,
        }
    }

    pub fn bound(&self) -> u32 {
        self.next_number
    }

    pub fn take_words(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.words)
    }

    pub fn finish(self) -> Result<Vec<u32>> {
        self.fault.map_or(Ok(self.words), |cause| Err(Error::internal(cause)))
    }

    pub fn fresh_number(&mut self) -> u32 {
        self.next_number += 1;
        self.next_number - 1
    }

    /// The number of `id`, which may be defined later.
    #[inline]
    pub fn number(&mut self, id: impl Into<Id>) -> u32 {
        let id = id.into();
        let mut number = self.numbers[id];
        if number == 0 {
            let kept =
                self.module.input_numbers.get(id.index()).filter(|&&it| self.keeps_input_numbers && it != 0);
            number = kept.copied().unwrap_or_else(|| self.fresh_number());
            self.numbers[id] = number;
        }
        number
    }

    pub fn reserve_number(&mut self, id: Id) {
        if self.module[id].syntax().has_result {
            self.number(id);
        }
    }

    /// Lets `id` be written once more, as a result of its own.
    pub fn renumber(&mut self, id: Id) {
        if self.numbers[id] != 0 {
            self.numbers[id] = self.fresh_number();
        }
    }

    /// Writes operands that are defined already.
    #[inline(always)]
    pub fn ids(&mut self, ids: &[Id]) {
        for &id in ids {
            let number = self.numbers[id];
            if number == 0 {
                self.miss(id);
            }
            self.words.push(number);
        }
    }

    #[cold]
    fn miss(&mut self, id: Id) {
        self.fault = Some(format!("{} is used but was not written", self.module.describe(id)));
    }

    /// Literals are few, so a loop is faster than a copy.
    #[inline(always)]
    pub fn literals(&mut self, literals: &[u32]) {
        literals.iter().for_each(|&word| self.words.push(word));
    }

    /// Writes the result of `id`.
    #[inline]
    pub fn result(&mut self, id: Id) {
        let (inst, number) = (&self.module[id], self.number(id));
        if !inst.annotations.is_empty() || inst.is(Flags::ANY_DECORATION) {
            self.annotated.push((id, number));
        }
        self.words.push(number);
    }

    pub fn begin(&mut self) -> usize {
        self.words.push(0);
        self.words.len() - 1
    }

    #[inline]
    pub fn end(&mut self, start: usize, op: Op) {
        self.end_as(start, op as u32);
    }

    #[inline]
    fn end_as(&mut self, start: usize, opcode: u32) {
        let length = self.words.len() - start;
        if length > usize::from(u16::MAX) {
            self.fault = Some(format!("opcode {opcode} needs {length} words, which SPIR-V cannot hold"));
        }
        self.words[start] = (length as u32) << 16 | opcode;
    }

    #[inline]
    pub fn raw(&mut self, op: Op, operands: &[u32]) {
        let start = self.begin();
        self.literals(operands);
        self.end(start, op);
    }

    /// Writes a declaration, or the start of a function.
    #[inline]
    pub fn global(&mut self, id: Id) {
        self.line_marker(self.module[id].location);
        self.inst(id);
        if let Some(is_declared) = &mut self.is_declared {
            is_declared[id] = true;
        }
    }

    pub fn label(&mut self, number: u32) {
        if let Some(own_block) = self.module.own_block.get() {
            self.numbers[own_block] = number;
        }
        self.raw(Op::Label, &[number]);
    }

    /// The opcode for forward references is invalid once there are none.
    #[cold]
    fn extended_opcode(&self, id: Id) -> u32 {
        let is_ahead = |&arg: &Id| {
            let inst = &self.module[arg];
            inst.is(Flags::GLOBAL)
                && inst.syntax().class != Class::Preamble
                && inst.op() != Op::Label
                && self.is_declared.as_ref().is_some_and(|is_declared| !is_declared[arg])
        };
        if self.module.args(id).iter().any(is_ahead) {
            Op::ExtInstWithForwardRefsKHR as u32
        } else {
            Op::ExtInst as u32
        }
    }

    pub fn inst(&mut self, id: Id) {
        let module = self.module;
        let inst = &module[id];
        let start = self.begin();
        if inst.ty.is_some() {
            self.ids(&[inst.ty.0]);
        }
        if inst.ty.is_some() || inst.syntax().has_result {
            self.result(id);
        }
        if let Some(glsl) = inst.glsl() {
            self.ids(&[module.glsl_import]);
            self.words.push(glsl as u32);
        }
        let (mut ids, mut literals, mut interleave) = (module.args(id), module.literals(id), inst.interleave);
        while interleave != 0 && !ids.is_empty() {
            if interleave & 1 == 1 {
                self.words.extend(literals.split_off_first());
            } else {
                self.ids(ids.split_off(..1).unwrap_or_default());
            }
            interleave >>= 1;
        }
        self.ids(ids);
        self.literals(literals);
        let may_refer_forward = inst.op() == Op::ExtInstWithForwardRefsKHR;
        self.end_as(start, if may_refer_forward { self.extended_opcode(id) } else { inst.number() });
    }

    /// Writes what it takes for the next instruction to have the `OpLine` of `location`.
    #[inline]
    pub fn line_marker(&mut self, location: Location) {
        let line = self.module.place(location).line;
        match std::mem::replace(&mut self.place.line, line) {
            earlier if earlier == line => {}
            _ if line.is_some() => self.inst(line),
            _ => self.raw(Op::NoLine, &[]),
        }
    }

    /// The same for all markers, inside a block and after its phis and variables.
    #[inline]
    pub fn markers(&mut self, location: Location) {
        let place = self.module.place(location);
        if place != self.place {
            self.debug_marker(self.place.scope, place.scope, DebugOp::DebugNoScope);
            self.debug_marker(self.place.debug_line, place.debug_line, DebugOp::DebugNoLine);
            self.line_marker(location);
            self.place = place;
        }
    }

    fn debug_marker(&mut self, current: Id, wanted: Id, none: DebugOp) {
        if wanted == current {
            return;
        }
        if wanted.is_some() {
            self.renumber(wanted);
            return self.inst(wanted);
        }
        let (ty, set) = (self.module[current].ty, self.module.arg(current, 0));
        let operands = [self.numbers[ty], self.fresh_number(), self.numbers[set], none as u32];
        self.raw(Op::ExtInst, &operands);
    }

    /// Markers hold to the end of their block.
    pub fn forget_markers(&mut self) {
        self.place = Place::default();
    }
}
