//! Computes alone the one component of a vector that a discard tests.
//!
//! ```text
//! c = vec4(shade(), t.a) * tint; if c.a < 0.5 { demote }     =>     if t.a * tint.a < 0.5 { demote }
//! ```
//!
//! The condition then no longer needs what feeds the other components.

use super::slices::{Slice, Source};
use crate::analysis::component_source;
use crate::ir::{Cloner, Editor, Id, IdLists, Ids, Lanes, Node, Traits, View};
use crate::passes::Context;

/// How many instructions are looked at for one discard.
const FUEL: usize = 96;
const MAX_DEPTH: usize = 8;

pub fn narrow(edit: &mut Editor, context: &Context, incoming: &IdLists, discard: &Node) -> Option<Slice> {
    let construct = discard.construct().filter(|it| it.only_arm(edit).is_some())?;
    let (mut inside, mut operands) = (Ids::new(), Ids::new());
    construct.for_each_param(edit, |param| inside.push(param));
    discard.for_each_inst(&mut |id| {
        operands
            .extend(edit.args(id).iter().copied().filter(|it| !inside.contains(it) && !edit.is_global(*it)));
        inside.push(id);
    });
    let mut narrower = Narrower { edit, context, incoming, nodes: Vec::new(), fuel: FUEL };
    let narrowed: Vec<(Id, Id)> =
        operands.into_iter().filter_map(|old| Some((old, narrower.scalar(old, MAX_DEPTH)?))).collect();
    let (mut nodes, mut cloner) = (narrower.nodes, Cloner::default());
    narrowed.first()?;
    narrowed.into_iter().for_each(|(old, new)| cloner.substitute(old, new));
    nodes.push(cloner.node(edit, discard));
    let merge = edit.add_label(&[]);
    let end = edit.add_jump(construct.head, merge, &[]);
    Some(Slice { node: edit.block(merge, nodes, end).into(), source: Source::Whole })
}

struct Narrower<'a> {
    edit: &'a mut Editor,
    context: &'a Context<'a>,
    incoming: &'a IdLists,
    nodes: Vec<Node>,
    fuel: usize,
}

impl Narrower<'_> {
    fn step(&mut self, depth: usize) -> Option<usize> {
        self.fuel = self.fuel.checked_sub(1)?;
        depth.checked_sub(1)
    }

    fn is_arithmetic(&self, id: Id) -> bool {
        let effects = self.context.facts.effects(self.edit, id);
        matches!(self.edit.view(id), View::Apply { .. } | View::Select { .. })
            && effects.has(Traits::COMPONENTWISE | Traits::MERGE)
            && effects.lanes == Lanes::None
    }

    /// The same scalar with fewer needs, if there is such a one.
    fn scalar(&mut self, value: Id, depth: usize) -> Option<Id> {
        let depth = self.step(depth).filter(|_| matches!(self.edit.numeric_of(value), Some((_, 1))))?;
        match self.edit.view(value) {
            View::Extract { composite, path: &[index] } => self.component(value, composite, index, depth),
            _ if self.is_arithmetic(value) => self.rebuild(value, 0, depth),
            _ => None,
        }
    }

    /// The same for a component of a vector. `user` is the extract that all this is for.
    fn component(&mut self, user: Id, vector: Id, index: u32, depth: usize) -> Option<Id> {
        let depth = self.step(depth).filter(|_| self.edit.vector_length(vector).is_some())?;
        match self.source(vector, index, depth) {
            (source, _) if source == vector => {
                self.is_arithmetic(vector).then(|| self.rebuild(vector, index, depth))?
            }
            (source, _) if self.edit.vector_length(source).is_none() => {
                self.scalar(source, depth).or(Some(source))
            }
            (source, index) => Some(
                self.component(user, source, index, depth)
                    .unwrap_or_else(|| self.extract(user, source, index)),
            ),
        }
    }

    /// Follows a component through all that only hands it on, and through a merge where all ways agree.
    fn source(&mut self, value: Id, index: u32, depth: usize) -> (Id, u32) {
        let Some(depth) = self.step(depth) else { return (value, index) };
        if let Some((value, index)) = component_source(self.edit, value, index) {
            return self.source(value, index, depth);
        }
        let incoming = self.incoming;
        let mut ways = incoming.get(value).map(|it| self.source(it, index, depth));
        ways.next().filter(|&first| ways.all(|other| other == first)).unwrap_or((value, index))
    }

    fn rebuild(&mut self, id: Id, index: u32, depth: usize) -> Option<Id> {
        let operands = self.edit.owned_args(id);
        let narrowed: Vec<Option<Id>> = (operands.iter())
            .map(|&it| self.component(id, it, index, depth + 1).or_else(|| self.scalar(it, depth)))
            .collect();
        narrowed.iter().flatten().next()?;
        let operands: Ids = (operands.into_iter().zip(narrowed))
            .map(|(old, new)| match new {
                None if self.edit.vector_length(old).is_some() => self.extract(id, old, index),
                _ => new.unwrap_or(old),
            })
            .collect();
        let ty = self.edit.member_type(self.edit.type_of(id), 0).unwrap_or(self.edit.type_of(id));
        let copy = self.edit.duplicate_as(id, ty, &operands);
        self.nodes.push(Node::Inst(copy));
        Some(copy)
    }

    fn extract(&mut self, user: Id, composite: Id, index: u32) -> Id {
        self.edit.append(&mut self.nodes, user, View::Extract { composite, path: &[index] })
    }
}
