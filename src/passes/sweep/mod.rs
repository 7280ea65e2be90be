//! Removes what no effect depends on: instructions, parameters, whole constructs, stores to local
//! variables that are never read, and the work for vector components that nothing reads.
//!
//! A loop without effects is assumed to end, unless it has no exit at all.

mod liveness;

use smallvec::SmallVec;

use super::{Context, Prospect};
use crate::ir::{Construct, Editor, Function, Id, IdMap, Label, Marks, Node, Region, View};
use crate::options::Pass;
use liveness::Mask;

pub fn run(edit: &mut Editor, function: &mut Function, context: &Context) -> Prospect {
    let (live, body) = (liveness::compute(edit, function, context), edit.body(function));
    let mut sweeper = Sweeper { edit, context, live, should_repeat: false };
    sweeper.region(body);
    if sweeper.should_repeat { Prospect::Slight } else { Prospect::Nothing }
}

struct Sweeper<'a> {
    edit: &'a mut Editor,
    context: &'a Context<'a>,
    live: IdMap<Mask>,
    should_repeat: bool,
}

impl Sweeper<'_> {
    fn region(&mut self, region: &mut Region) {
        self.jump(region.entry);
        region.nodes.retain_mut(|node| match *node {
            Node::Inst(id) if self.live[id] != 0 => {
                !self.edit.opcode(id).is(Marks::REARRANGES) || self.cut_dead_components(id)
            }
            Node::Inst(id) => {
                self.context
                    .count(self.edit.written_pointer(id).map_or(Pass::DeadCode, |_| Pass::DeadStores));
                false
            }
            Node::Construct(ref mut construct) => self.construct(construct),
            _ => true,
        });
        self.jump(region.end);
    }

    fn construct(&mut self, construct: &mut Construct) -> bool {
        if self.live[construct.head] == 0 {
            self.should_repeat = true;
            return false;
        }
        for region in &mut construct.regions {
            let was_empty = region.is_empty();
            self.region(region);
            self.should_repeat |= !was_empty && region.is_empty();
        }
        // Last, because the jumps go by the old parameters.
        for label in construct.labels() {
            if let Some(is_kept) = self.kept_params(label) {
                self.edit.retain_params(label, |position| is_kept[position]);
            }
        }
        true
    }

    /// `None` if all stay.
    fn kept_params(&self, label: Label) -> Option<SmallVec<[bool; 16]>> {
        let is_kept = self.edit.params(label).iter().map(|&param| self.live[param] != 0);
        (!is_kept.clone().all(|it| it)).then(|| is_kept.collect())
    }

    fn jump(&mut self, end: Id) {
        if let Some(is_kept) = self.edit.target(end).and_then(|label| self.kept_params(label)) {
            self.edit.retain_values(end, |position| is_kept[position]);
        }
    }

    /// Cuts a vector's ties to the operands that only feed its dead components. Returns whether it stays.
    fn cut_dead_components(&mut self, id: Id) -> bool {
        let mut count = || {
            self.context.count(Pass::DeadComponents);
            self.should_repeat = true;
        };
        if let View::Insert { composite, path: &[index], .. } = self.edit.view(id)
            && liveness::has_components(self.edit, id)
            && self.live[id] >> index & 1 == 0
        {
            count();
            self.edit.replace(id, composite);
            return false;
        }
        self.edit.change_operands(id, |edit, _, operand| {
            (self.live[operand] == 0 && !edit.is_global(operand)).then(&mut count)?;
            Some(edit.undef(edit.type_of(operand)))
        });
        true
    }
}
