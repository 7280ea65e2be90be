//! Cuts a function into basic blocks.

use std::ops::Range;

use spirv::Op;

use super::Source;
use super::places::Places;
use crate::binary::Class;
use crate::error::Result;
use crate::ir::{DebugOp, Flags, Function, Id, Module, Selector, check_operand};

pub struct Block {
    pub label: Id,
    pub phis: Vec<Id>,
    /// A range of [`Blocks::insts`].
    pub body: Range<usize>,
    /// The `OpSelectionMerge` or `OpLoopMerge`, if there is one.
    pub merge: Id,
    pub terminator: Id,
}

pub struct Blocks {
    /// Everything but the body.
    pub function: Function,
    pub blocks: Vec<Block>,
    pub insts: Vec<Id>,
}

/// Reads the function that starts at `next`, and moves `next` past it.
pub fn next_function(
    source: &Source,
    module: &mut Module,
    places: &mut Places,
    next: &mut Id,
) -> Result<Option<Blocks>> {
    let mut reader = Reader { source, module, places, next };
    while let Some(id) = reader.next()? {
        match reader.module[id].op {
            Op::Function => return reader.function(id).map(Some),
            // Non-semantic instructions may stand between functions, and say nothing about the code.
            Op::ExtInst if reader.module[id].glsl.is_none() => reader.declare(id)?,
            _ => return Err(source.misplaced(reader.module, id, "between functions")),
        }
    }
    Ok(None)
}

/// The label that each selector of an `OpSwitch` leads to, the default first.
pub fn switch_targets(source: &Source, module: &Module, switch: Id) -> Result<Vec<(Selector, Id)>> {
    let scalar =
        module.numeric_of(module.arg(switch, 0)).filter(|&(scalar, count)| scalar.is_integer() && count == 1);
    let (scalar, _) =
        scalar.ok_or_else(|| source.malformed(switch, "a switch selector must be an integer"))?;
    let mut targets = vec![(Selector::Default, module.arg(switch, 1))];
    for case in module.literals(switch).chunks(scalar.width.div_ceil(32) as usize + 1) {
        let (value, label) = match *case {
            [low, label] if scalar.width <= 32 => (u64::from(low), label),
            [low, high, label] => (u64::from(high) << 32 | u64::from(low), label),
            _ => return Err(source.malformed(switch, "OpSwitch has too few operands")),
        };
        targets.push((Selector::Value(value), source.id(label, source.offset(switch))?));
    }
    Ok(targets)
}

struct Reader<'a> {
    source: &'a Source<'a>,
    module: &'a mut Module,
    places: &'a mut Places,
    next: &'a mut Id,
}

impl Reader<'_> {
    #[inline(always)]
    fn next(&mut self) -> Result<Option<Id>> {
        while *self.next < self.source.end() {
            let id = *self.next;
            self.next.0 += 1;
            if !self.places.absorb(self.source, self.module, id)? {
                self.module[id].ty = self.module.resolve(self.module[id].ty);
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    #[inline(always)]
    fn next_in_function(&mut self) -> Result<(Id, Op)> {
        let id = self
            .next()?
            .ok_or_else(|| self.source.malformed(*self.next, "the input ends inside a function"))?;
        Ok((id, self.module[id].op))
    }

    fn function(&mut self, id: Id) -> Result<Blocks> {
        let mut blocks = Blocks {
            function: Function { id, ..Function::default() },
            blocks: Vec::with_capacity(32),
            insts: Vec::with_capacity(256),
        };
        loop {
            match self.next_in_function()? {
                (param, Op::FunctionParameter) if blocks.blocks.is_empty() => {
                    blocks.function.params.push(param)
                }
                (label, Op::Label) => self.block(label, &mut blocks)?,
                (_, Op::FunctionEnd) if blocks.blocks.is_empty() => {
                    return Err(self.source.malformed(id, "a function has no body"));
                }
                (_, Op::FunctionEnd) => return Ok(blocks),
                (other, _) => return Err(self.source.misplaced(self.module, other, "outside a block")),
            }
        }
    }

    fn block(&mut self, label: Id, blocks: &mut Blocks) -> Result<()> {
        let (start, mut phis, mut merge) = (blocks.insts.len(), Vec::new(), Id::NONE);
        loop {
            let (id, op) = self.next_in_function()?;
            let class = self.module[id].syntax().class;
            match op {
                _ if class == Class::Terminator => {
                    blocks.blocks.push(Block {
                        label,
                        phis,
                        body: start..blocks.insts.len(),
                        merge,
                        terminator: id,
                    });
                    self.places.end_block();
                    return Ok(());
                }
                _ if merge.is_some() => {
                    return Err(self.source.misplaced(self.module, id, "after a merge instruction"));
                }
                Op::Phi => phis.push(id),
                Op::SelectionMerge | Op::LoopMerge => merge = id,
                Op::Undef => {
                    let shared = self.module.undef(self.module[id].ty);
                    self.module.replace(id, shared);
                }
                Op::Label | Op::Function | Op::FunctionEnd | Op::FunctionParameter => {
                    return Err(self.source.malformed(id, "the block before this has no terminator"));
                }
                _ if class != Class::Other => {
                    return Err(self.source.misplaced(self.module, id, "inside a function"));
                }
                _ if !self.module[id].is(Flags::DEBUG) => blocks.insts.push(id),
                _ => match (self.module.debug_op(id), self.module.args(id).len()) {
                    (Some(DebugOp::DebugDeclare | DebugOp::DebugValue), 4..) => blocks.insts.push(id),
                    (Some(DebugOp::DebugFunctionDefinition), 3) => {
                        self.module.resolve_args(id);
                        if self.module.arg(id, 2) != blocks.function.id
                            || self.module.debug_op(self.module.arg(id, 1)) != Some(DebugOp::DebugFunction)
                            || !self.module[self.module.arg(id, 1)].is(Flags::GLOBAL)
                        {
                            return Err(self
                                .source
                                .malformed(id, "a DebugFunctionDefinition must describe its own function"));
                        }
                        blocks.function.debug_definition = id;
                    }
                    _ => self.declare(id)?,
                },
            }
        }
    }

    fn declare(&mut self, id: Id) -> Result<()> {
        self.module.resolve_args(id);
        if !self.module.args(id).iter().all(|&arg| self.module[arg].is(Flags::GLOBAL)) {
            let cause = "an extended instruction that describes the module refers to a function's value";
            return Err(crate::Error::unsupported(self.source.offset(id), cause));
        }
        let module = &*self.module;
        module
            .args(id)
            .iter()
            .try_for_each(|&arg| check_operand(&module[id], &module[arg]))
            .map_err(|rule| self.source.malformed(id, rule))?;
        self.module.declare(id);
        Ok(())
    }
}
