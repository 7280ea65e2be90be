//! Cuts a function into basic blocks.

use std::ops::Range;

use spirv::Op;

use super::places::Places;
use super::{Source, notes, unmodelled};
use crate::binary::Class;
use crate::error::Result;
use crate::ir::{Flags, Function, Id, Module, Selector};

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
        match reader.module[id].op() {
            Op::Function => return reader.function(id).map(Some),
            _ if reader.module[id].is(Flags::STRIPPABLE) && reader.module[id].is_foreign() => {
                notes::after_function(reader.module, id)
            }
            _ => return Err(source.misplaced(reader.module, id, "between functions")),
        }
    }
    Ok(None)
}

/// The label that each selector of an `OpSwitch` leads to, the default first.
pub fn switch_targets(source: &Source, module: &Module, switch: Id) -> Result<Vec<(Selector, Id)>> {
    let scalar =
        module.numeric_of(module.arg(switch, 0)).filter(|&(scalar, count)| scalar.is_integer() && count == 1);
    let (scalar, _) = scalar.ok_or_else(|| match module[module[module.arg(switch, 0)].ty].op() {
        Op::TypeInt => source.unsupported(switch, "a switch selector has a width that we do not know"),
        _ => source.malformed(switch, "a switch selector must be an integer"),
    })?;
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
                self.module[id].ty = self.module.resolve_type(self.module[id].ty);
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
        Ok((id, self.module[id].op()))
    }

    fn function(&mut self, id: Id) -> Result<Blocks> {
        let mut blocks = Blocks {
            function: Function::new(id),
            blocks: Vec::with_capacity(32),
            insts: Vec::with_capacity(1024),
        };
        let marker = unmodelled::Marker::new(self.module, id);
        loop {
            match self.next_in_function()? {
                (param, Op::FunctionParameter) if blocks.blocks.is_empty() => {
                    blocks.function.params.push(param)
                }
                (label, Op::Label) => self.block(label, &mut blocks, &marker)?,
                (_, Op::FunctionEnd) if blocks.blocks.is_empty() => {
                    return Err(self.source.malformed(id, "a function has no body"));
                }
                (_, Op::FunctionEnd) => return Ok(blocks),
                // Those before the first block join it. Nothing says where those between blocks hold.
                (note, _) if self.module[note].is(Flags::DEBUG) && self.module[note].is_foreign() => {
                    if notes::in_function(self.module, &mut blocks.function, Id::NONE, note)
                        && blocks.blocks.is_empty()
                    {
                        blocks.insts.push(note);
                    }
                }
                (other, _) => return Err(self.source.misplaced(self.module, other, "outside a block")),
            }
        }
    }

    fn block(&mut self, label: Id, blocks: &mut Blocks, marker: &unmodelled::Marker) -> Result<()> {
        let start = blocks.blocks.last().map_or(0, |earlier| earlier.body.end);
        let (mut phis, mut merge) = (Vec::new(), Id::NONE);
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
                Op::Phi => {
                    self.module.has_handle_phis |= self.module[self.module[id].ty].is(Flags::HANDLE);
                    phis.push(id)
                }
                Op::SelectionMerge | Op::LoopMerge => merge = id,
                Op::Undef => {
                    let ty = self.module[id].ty;
                    let shared = self.module.edit().undef(ty);
                    self.module.forward(id, shared);
                }
                Op::Label | Op::Function | Op::FunctionEnd | Op::FunctionParameter => {
                    return Err(self.source.malformed(id, "the block before this has no terminator"));
                }
                _ if class != Class::Other => {
                    return Err(self.source.misplaced(self.module, id, "inside a function"));
                }
                _ if self.module[id].is(Flags::STRIPPABLE) => {
                    if notes::in_function(self.module, &mut blocks.function, label, id) {
                        blocks.insts.push(id);
                    }
                }
                Op::Variable => {
                    unmodelled::mark_local_variable(self.module, id);
                    blocks.insts.push(id);
                }
                _ => {
                    marker.mark(self.module, id);
                    blocks.insts.push(id);
                }
            }
        }
    }
}
