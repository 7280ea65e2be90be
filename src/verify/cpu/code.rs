//! One entry point, decoded for running: its blocks, and a place in the registers for each value.

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{Decoration, ExecutionMode, FPRoundingMode, Op, StorageClass};

use super::arithmetic;
use super::number::Scalar;
use super::types::{COOPERATIVE_LENGTH, Types};
use super::variables::{Home, Variable, has_anywhere};
use crate::binary::{self, Class, RawInst, Splitter, Syntax};
use crate::verify::module::{self, Entry, Module};

/// For one lane.
const MAX_SLOTS: u32 = 1 << 22;
const DEBUG_SOURCE: u32 = 35;
const DEBUG_LINE: u32 = 103;

pub struct Inst {
    pub op: Op,
    pub syntax: &'static Syntax,
    pub id: u32,
    pub result: Value,
    pub ids: SmallVec<[u32; 4]>,
    pub literals: SmallVec<[u32; 2]>,
    /// Its position among all instructions.
    pub site: u32,
    /// The string that names the source file, and the line; or zeros.
    pub line: [u32; 2],
}

#[derive(Clone, Copy, Default)]
pub struct Value {
    pub slot: u32,
    pub count: u32,
    pub ty: u32,
    pub scalar: Scalar,
}

#[derive(Default)]
pub struct Block {
    pub label: u32,
    /// The phis start at the first site, other instructions at the second, and the third is the terminator's.
    pub sites: [usize; 3],
    /// These two are labels, or 0.
    pub merge: u32,
    pub continuing: u32,
}

#[derive(Default)]
pub struct Function {
    pub parameters: Vec<u32>,
    pub first_block: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Set {
    Glsl,
    Print,
    Note,
    Other,
}

pub struct Code<'a> {
    pub module: &'a Module,
    pub entry: &'a Entry,
    pub types: Types,
    /// By id. For a label, the slot is its block's position.
    values: Vec<Value>,
    /// The constants and variables come first.
    pub insts: Vec<Inst>,
    pub declarations: usize,
    /// Another stage follows, which gets its varyings.
    pub hands_on: bool,
    pub blocks: Vec<Block>,
    pub functions: FxHashMap<u32, Function>,
    pub variables: Vec<Variable>,
    pub sets: FxHashMap<u32, Set>,
    /// How many words the registers of one lane hold. The first is never used.
    pub slots: u32,
    /// The values of scalar constants, with specialization constants at their defaults.
    defaults: FxHashMap<u32, u64>,
}

impl<'a> Code<'a> {
    /// `module` holds the declarations of `words`.
    pub fn new(module: &'a Module, entry: &'a Entry, words: &[u32]) -> Result<Self> {
        let bound = module.header.bound;
        let mut code = Self {
            module,
            entry,
            types: Types::new(bound),
            values: vec![Value::default(); bound as usize],
            insts: Vec::new(),
            declarations: 0,
            blocks: Vec::new(),
            functions: FxHashMap::default(),
            variables: Vec::new(),
            sets: module.preamble.iter().filter(|it| it.op == Op::ExtInstImport).map(import).collect(),
            hands_on: false,
            slots: 1,
            defaults: FxHashMap::default(),
        };
        let mut splitter = Splitter::default();
        module.globals.iter().try_for_each(|inst| code.declare(inst, &mut splitter))?;
        code.declarations = code.insts.len();
        code.read_functions(words, &mut splitter)?;
        Ok(code)
    }

    /// Transform feedback still sees what it captures.
    pub fn hand_on(&mut self) {
        let is_hidden = |it: &Variable| {
            it.is_varying
                && it.class == Some(spirv::StorageClass::Output)
                && !has_anywhere(self, it.id, it.ty, Decoration::Offset)
        };
        let hidden: Vec<bool> = self.variables.iter().map(is_hidden).collect();
        self.variables.iter_mut().zip(hidden).for_each(|(it, is_hidden)| it.is_hidden = is_hidden);
        self.hands_on = true;
    }

    #[inline]
    pub fn value(&self, id: u32) -> Value {
        self.values[id as usize]
    }

    #[inline]
    pub fn block(&self, label: u32) -> usize {
        self.value(label).slot as usize
    }

    pub fn constant(&self, id: u32) -> Option<u64> {
        self.defaults.get(&id).copied()
    }

    /// The parameters of one of the entry point's execution modes.
    pub fn modes(&self, mode: ExecutionMode) -> impl Iterator<Item = &[u32]> {
        self.module.modes(self.entry).filter(move |it| it[0] == mode as u32).map(|it| &it[1..])
    }

    pub fn rounding(&self, id: u32) -> Option<FPRoundingMode> {
        FPRoundingMode::from_u32(self.module.decoration(id, None, Decoration::FPRoundingMode)?)
    }

    /// The instruction whose result has this slot.
    pub fn owner(&self, slot: u32) -> &Inst {
        &self.insts[self.insts.partition_point(|inst| inst.result.slot <= slot) - 1]
    }

    fn declare(&mut self, inst: &module::Inst, splitter: &mut Splitter) -> Result<()> {
        let (op, operands) = match (inst.op, &inst.operands[..]) {
            (Op::SpecConstantOp, [op, operands @ ..]) => (*op, operands),
            (op, operands) => (op as u32, operands),
        };
        let syntax = binary::syntax(op).context("a constant has an unknown opcode")?;
        if inst.ty == 0 {
            let length = |id| self.defaults.get(&id).map(|&it| it as u32);
            let is_type = inst.id != 0 || inst.op == Op::TypeForwardPointer;
            return if is_type { self.types.declare(self.module, inst, length) } else { Ok(()) };
        }
        match inst.op {
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => Ok(()),
            binary::NEWER => self.add(syntax, [inst.ty, inst.id], &[], operands, [0; 2]),
            _ => {
                let split = splitter.split(
                    RawInst { offset: 0, opcode: op, operands },
                    operands,
                    &[syntax.operands],
                )?;
                self.add(syntax, [inst.ty, inst.id], split.ids, split.literals, [0; 2])?;
                let default = self.insts.last().and_then(|inst| self.default_of(inst));
                self.defaults.extend(default.map(|bits| (inst.id, bits)));
                Ok(())
            }
        }
    }

    fn default_of(&self, inst: &Inst) -> Option<u64> {
        let scalar = inst.result.scalar;
        let operand = |position: usize| inst.ids.get(position).map_or(Some(0), |&id| self.constant(id));
        let bits = match inst.op {
            _ if inst.result.count != 1 => return None,
            Op::Constant | Op::SpecConstant => inst.number(),
            Op::ConstantTrue | Op::SpecConstantTrue => 1,
            Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull => 0,
            Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV => COOPERATIVE_LENGTH.into(),
            Op::Select => operand(if operand(0)? == 1 { 1 } else { 2 })?,
            Op::CompositeExtract => self.constant(self.module.constituent(inst.ids[0], &inst.literals)?)?,
            op => arithmetic::integer(op, self.value(*inst.ids.first()?).scalar, operand(0)?, operand(1)?)?
                .ok()?,
        };
        Some(bits & scalar.mask())
    }

    fn add(
        &mut self,
        syntax: &'static Syntax,
        [ty, id]: [u32; 2],
        ids: &[u32],
        literals: &[u32],
        line: [u32; 2],
    ) -> Result<()> {
        let result =
            Value { slot: self.slots, count: self.types[ty].count, ty, scalar: self.types[ty].scalar };
        let site = self.insts.len() as u32;
        let inst = Inst {
            op: syntax.op,
            syntax,
            id,
            result,
            ids: ids.into(),
            literals: literals.into(),
            site,
            line,
        };
        self.slots = self.slots.saturating_add(result.count);
        if matches!(inst.op, Op::Variable | Op::UntypedVariableKHR) {
            let variable = Variable::new(self, &inst);
            if let Home::Registers = variable.home {
                self.slots = self.slots.saturating_add(self.types[variable.ty].count);
            }
            if variable.class != Some(StorageClass::Function) {
                self.variables.push(variable);
            }
        }
        ensure!(self.slots < MAX_SLOTS, "one invocation has more than {MAX_SLOTS} scalars");
        if id != 0 {
            self.values[id as usize] = result;
        }
        self.insts.push(inst);
        Ok(())
    }

    /// Reads only what the entry point may call, since a module can have thousands of others.
    fn read_functions(&mut self, words: &[u32], splitter: &mut Splitter) -> Result<()> {
        let all: Vec<RawInst> = binary::instructions(words).collect::<Result<_, _>>()?;
        let starts = (0..).zip(&all).filter(|it| it.1.opcode == Op::Function as u32);
        let mut unread: FxHashMap<u32, usize> = starts.map(|(start, raw)| (raw.operands[1], start)).collect();
        let mut wanted = vec![self.entry.function];
        while let Some(function) = wanted.pop() {
            let Some(start) = unread.remove(&function) else { continue };
            let first_site = self.insts.len();
            self.read_function(function, &all[start + 1..], splitter)?;
            let calls = self.insts[first_site..].iter().filter(|inst| inst.op == Op::FunctionCall);
            wanted.extend(calls.map(|call| call.ids[0]));
        }
        self.insts.iter().filter(|inst| inst.op == Op::FunctionCall).try_for_each(|it| self.check_layouts(it))
    }

    /// Before it is legalized, HLSL passes part of a buffer for a struct without offsets.
    fn check_layouts(&self, call: &Inst) -> Result<()> {
        let parameters = self.functions.get(&call.ids[0]).map_or(&[][..], |it| &it.parameters);
        for (&parameter, &argument) in parameters.iter().zip(&call.ids[1..]) {
            let [wanted, given] = [parameter, argument].map(|it| self.value(it).ty);
            let is_in_buffer = matches!(
                self.types.class(given),
                Some(StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant)
            );
            ensure!(
                !is_in_buffer || self.types.pointee(wanted) == self.types.pointee(given),
                "a call passes part of a buffer as a type with another layout"
            );
        }
        Ok(())
    }

    fn read_function(&mut self, id: u32, code: &[RawInst], splitter: &mut Splitter) -> Result<()> {
        let mut function = Function { parameters: Vec::new(), first_block: self.blocks.len() };
        let (mut block, mut line) = (Block::default(), [0; 2]);
        for &raw in code.iter().take_while(|raw| raw.opcode != Op::FunctionEnd as u32) {
            let syntax =
                binary::syntax(raw.opcode).with_context(|| format!("opcode {} is unknown", raw.opcode))?;
            let (results, operands) =
                raw.operands.split_at(usize::from(syntax.has_type) + usize::from(syntax.has_result));
            match (syntax.op, operands) {
                (Op::Line, &[file, number, _]) => line = [file, number],
                (Op::NoLine, _) => line = [0; 2],
                (Op::Nop, _) => {}
                (Op::ExtInst | Op::ExtInstWithForwardRefsKHR, [set, note @ ..])
                    if self.sets[set] == Set::Note =>
                {
                    line = self.debug_line(note).unwrap_or(line);
                }
                (Op::Label, _) => {
                    block = Block { label: results[0], sites: [self.insts.len(); 3], ..Block::default() };
                    self.values[block.label as usize].slot = self.blocks.len() as u32;
                }
                (Op::SelectionMerge, &[merge, ..]) => block.merge = merge,
                (Op::LoopMerge, &[merge, continuing, ..]) => {
                    (block.merge, block.continuing) = (merge, continuing)
                }
                _ => {
                    let split = splitter.split(raw, operands, &[syntax.operands])?;
                    let results = results.try_into().unwrap_or([0; 2]);
                    self.add(syntax, results, split.ids, split.literals, line)?;
                    match syntax.op {
                        Op::FunctionParameter => function.parameters.push(results[1]),
                        Op::Phi => block.sites[1] = self.insts.len(),
                        _ if syntax.class == Class::Terminator => {
                            block.sites[2] = self.insts.len() - 1;
                            self.blocks.push(std::mem::take(&mut block));
                        }
                        _ => {}
                    }
                }
            }
        }
        self.functions.insert(id, function);
        Ok(())
    }

    fn debug_line(&self, note: &[u32]) -> Option<[u32; 2]> {
        let &[DEBUG_LINE, source, line, ..] = note else { return None };
        let &[_, DEBUG_SOURCE, file, ..] = &self.module.find(source)?.operands[..] else { return None };
        Some([file, self.constant(line)? as u32])
    }

    /// The labels that a terminator may go to. A switch's come with their values, after its default.
    pub fn targets(&self, end: &Inst) -> SmallVec<[(u32, u64); 2]> {
        match end.op {
            Op::Branch => [(end.ids[0], 0)][..].into(),
            Op::BranchConditional => [(end.ids[1], 1), (end.ids[2], 0)].into(),
            Op::Switch => {
                let scalar = self.value(end.ids[0]).scalar;
                let cases = end.literals.chunks_exact(if scalar.bits == 64 { 3 } else { 2 });
                let cases =
                    cases.map(|case| (case[case.len() - 1], join(&case[..case.len() - 1]) & scalar.mask()));
                std::iter::once((end.ids[1], 0)).chain(cases).collect()
            }
            _ => SmallVec::new(),
        }
    }

    /// The blocks that branches and calls lead to from the entry point.
    pub fn reachable_blocks(&self) -> Vec<&Block> {
        let (mut is_seen, mut found) = (vec![false; self.blocks.len()], Vec::new());
        let mut pending = vec![self.functions[&self.entry.function].first_block];
        while let Some(position) = pending.pop() {
            if !std::mem::replace(&mut is_seen[position], true) {
                let block = &self.blocks[position];
                let calls = self.body(block).iter().filter(|inst| inst.op == Op::FunctionCall);
                pending.extend(calls.map(|call| self.functions[&call.ids[0]].first_block));
                pending.extend(self.targets(&self.insts[block.sites[2]]).iter().map(|it| self.block(it.0)));
                found.push(block);
            }
        }
        found
    }

    /// Without the phis and the terminator.
    pub fn body(&self, block: &Block) -> &[Inst] {
        &self.insts[block.sites[1]..block.sites[2]]
    }
}

impl Inst {
    /// The literal of a constant.
    pub fn number(&self) -> u64 {
        join(&self.literals) & self.result.scalar.mask()
    }
}

fn join(words: &[u32]) -> u64 {
    words.iter().rev().fold(0, |whole, &word| whole << 32 | u64::from(word))
}

fn import(inst: &module::Inst) -> (u32, Set) {
    let set = match &*binary::string(&inst.operands) {
        "GLSL.std.450" => Set::Glsl,
        "NonSemantic.DebugPrintf" => Set::Print,
        name if name.starts_with("NonSemantic.") || name.contains("DebugInfo") => Set::Note,
        _ => Set::Other,
    };
    (inst.id, set)
}
