//! Removes what no effect depends on: instructions, parameters, whole constructs, stores to local
//! variables that are never read, and the work for vector components that nothing reads.
//!
//! A loop without effects is assumed to end, unless it has no exit at all.

mod liveness;

use smallvec::SmallVec;
use spirv::Op;

use super::{Context, Prospect};
use crate::ir::{Construct, DebugOp, Flags, Function, Id, IdMap, Module, Node, Region};
use crate::options::Pass;
use liveness::Mask;

pub fn run(module: &mut Module, function: &mut Function, context: &Context) -> Prospect {
    let live = liveness::compute(module, function, context);
    let mut sweeper = Sweeper { module, context, live, has_replaced: false, should_repeat: false };
    sweeper.region(&mut function.body);
    let (has_replaced, should_repeat) = (sweeper.has_replaced, sweeper.should_repeat);
    if has_replaced {
        module.resolve_all(&function.body);
    }
    if should_repeat { Prospect::Slight } else { Prospect::Nothing }
}

struct Sweeper<'a> {
    module: &'a mut Module,
    context: &'a Context<'a>,
    live: IdMap<Mask>,
    has_replaced: bool,
    should_repeat: bool,
}

impl Sweeper<'_> {
    fn is_there(&self, id: Id) -> bool {
        self.live[id] != 0 || self.module[id].is(Flags::GLOBAL)
    }

    fn region(&mut self, region: &mut Region) {
        self.jump(region.entry);
        region.nodes.retain_mut(|node| match node {
            Node::Inst(id) if self.module[*id].is(Flags::DEBUG) => self.debug(*id),
            Node::Inst(id) if self.live[*id] != 0 => self.inst(*id),
            Node::Inst(id) => {
                self.context.count(if self.module[*id].op == Op::Store {
                    Pass::DeadStores
                } else {
                    Pass::DeadCode
                });
                false
            }
            Node::Construct(construct) => self.construct(construct),
        });
        self.jump(region.end);
    }

    fn construct(&mut self, construct: &mut Construct) -> bool {
        if self.live[construct.head] == 0 {
            self.should_repeat = true;
            return false;
        }
        for region in &mut construct.regions {
            let was_empty = region.is_empty(self.module);
            self.region(region);
            self.should_repeat |= !was_empty && region.is_empty(self.module);
        }
        // Last, because the jumps go by the old parameters.
        for label in construct.labels() {
            if let Some(is_kept) = self.kept_params(label) {
                self.module.retain_args(label, |position| is_kept[position]);
            }
        }
        true
    }

    /// `None` if all stay.
    fn kept_params(&self, label: Id) -> Option<SmallVec<[bool; 16]>> {
        let is_kept = self.module.args(label).iter().map(|&param| self.live[param] != 0);
        (!is_kept.clone().all(|it| it)).then(|| is_kept.collect())
    }

    fn jump(&mut self, end: Id) {
        if let Some(is_kept) = self.module.target(end).and_then(|label| self.kept_params(label)) {
            self.module.retain_args(end, |position| position == 0 || is_kept[position - 1]);
        }
    }

    /// Cuts a vector's ties to the operands that only feed its dead components.
    fn inst(&mut self, id: Id) -> bool {
        let op = self.module[id].op;
        if !matches!(op, Op::CompositeInsert | Op::CompositeConstruct | Op::VectorShuffle) {
            return true;
        }
        if op == Op::CompositeInsert
            && liveness::has_lanes(self.module, id)
            && self.live[id] >> self.module.literals(id)[0] & 1 == 0
        {
            self.context.count(Pass::DeadComponents);
            self.module.replace(id, self.module.arg(id, 1));
            (self.has_replaced, self.should_repeat) = (true, true);
            return false;
        }
        for position in 0..self.module.args(id).len() {
            let operand = self.module.arg(id, position);
            if !self.is_there(operand) {
                self.context.count(Pass::DeadComponents);
                self.module.args_mut(id)[position] = self.module.undef(self.module[operand].ty);
                self.should_repeat = true;
            }
        }
        true
    }

    fn debug(&mut self, id: Id) -> bool {
        let subject = self.module.arg(id, 2);
        if self.module.debug_op(id) == Some(DebugOp::DebugDeclare) {
            if !self.module[subject].is_variable() && self.module[subject].op != Op::FunctionParameter {
                return false;
            }
        } else if !self.is_there(subject) && self.module.is_plain(subject) {
            self.module.args_mut(id)[2] = self.module.undef(self.module[subject].ty);
        }
        self.module.args(id).iter().all(|&arg| self.is_there(arg))
    }
}
