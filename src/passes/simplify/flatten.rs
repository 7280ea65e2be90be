//! Turns cheap branches into selects.
//!
//! ```text
//! if c { jump(a + 1) } else { jump(b) } (r)     =>     r = c ? a + 1 : b
//! if c { d = ...; if d { x } }                  =>     d = ...; if (c ? d : false) { x }
//! ```
//!
//! Both arms then always run, so each instruction in them must be harmless whatever its operands.
//! A subgroup operation would get more lanes, unless the condition is uniform.

use spirv::{Op, SelectionControl};

use super::{Prospect, Simplifier};
use crate::ir::{Construct, Flags, Id, Lanes, Module, Node, Traits};
use crate::options::Pass;
use crate::passes::cost;

/// What a branch costs, in simple operations on one component.
const BUDGET: usize = 8;
const HINTED_BUDGET: usize = 256;
/// A jump and its block cost two instructions, so more selects than that do not pay.
const MAX_SELECTS_FOR_EXIT: usize = 2;

impl Simplifier<'_> {
    fn control(&self, construct: &Construct) -> SelectionControl {
        SelectionControl::from_bits_truncate(self.module.literals(construct.head)[0])
    }

    /// Whether `nodes` may run whichever way the construct's condition goes, and is cheap enough to.
    fn may_run_always<'n>(
        &self,
        construct: &Construct,
        nodes: impl Iterator<Item = &'n Node>,
        selects: usize,
    ) -> bool {
        let (module, control) = (&*self.module, self.control(construct));
        let decline = |why: &dyn Fn(&Module) -> String| {
            self.context
                .declined(module, Pass::Flatten, construct.head, |it| format!("not flattened: {}", why(it)));
            false
        };
        let (mut total, mut is_empty) = (selects, true);
        for node in nodes.filter(|node| !node.is_debug(module)) {
            let Node::Inst(id) = *node else { return false };
            let effects = self.context.facts.effects(module, id);
            // A call has the lanes of what its callee does, beside reads that the condition may guard.
            let is_vote = effects.lanes == Lanes::Group
                && module[id].op != Op::FunctionCall
                && module.args(id).len() <= 2;
            if !self.context.runs(Pass::Flatten) || !effects.has(Traits::DELETE) {
                return false;
            } else if effects.lanes != Lanes::None {
                if !is_vote
                    || module[id].op == Op::GroupNonUniformInverseBallot
                    || module[id].op == Op::SubgroupReadInvocationKHR
                    || !module[construct.head].is(Flags::UNIFORM)
                {
                    return decline(&|it| format!("more lanes would run {}", it.describe(id)));
                }
            } else if !self.context.facts.may_speculate(module, id) {
                return decline(&|it| format!("the condition may guard {}", it.describe(id)));
            }
            (total, is_empty) = (total + cost::work(module, id), false);
        }
        if control.contains(SelectionControl::DONT_FLATTEN) && (selects > 0 || !is_empty) {
            return decline(&|_| "it has the DontFlatten hint".into());
        }
        let budget = if control.contains(SelectionControl::FLATTEN) { HINTED_BUDGET } else { BUDGET };
        is_empty
            || total <= budget
            || decline(&|_| format!("its arms cost {total}, and a branch only {budget}"))
    }

    /// Returns whether the `If` has been replaced.
    pub(super) fn flatten(&mut self, construct: &mut Construct) -> bool {
        let params = self.module.owned_args(construct.merge);
        let selects =
            params.iter().map(|&param| self.module.vector_length(param).unwrap_or(1) as usize).sum();
        let can_flatten = construct
            .regions
            .iter()
            .all(|arm| self.module.target(arm.end) == Some(construct.merge))
            && params.iter().all(|&param| self.can_select(param))
            && self.may_run_always(construct, construct.regions.iter().flat_map(|arm| &arm.nodes), selects);
        if !can_flatten {
            return false;
        }
        if construct.regions.iter().all(|arm| arm.is_empty(self.module)) {
            self.context.count(Pass::DeadBranches);
        } else {
            self.context.applied(self.module, Pass::Flatten, construct.head, |_| "flattened".into());
        }
        construct.regions.iter_mut().for_each(|arm| self.run_always(std::mem::take(&mut arm.nodes)));
        for (position, param) in params.into_iter().enumerate() {
            let [yes, no] = [0, 1].map(|arm| self.module.arg(construct.regions[arm].end, position + 1));
            let value = self.select(construct.head, yes, no);
            self.module.replace(param, value);
        }
        true
    }

    /// What a debugger is told in an arm holds only there, so it is dropped.
    fn run_always(&mut self, nodes: Vec<Node>) {
        for node in nodes {
            if let Node::Inst(id) = node
                && !self.module[id].is(Flags::DEBUG)
            {
                self.place(id);
                self.prospect.raise(Prospect::Slight);
            }
        }
    }

    /// Joins an `If` whose only arm ends in another such `If`. Returns that one, with both conditions.
    pub(super) fn join_conditions(&mut self, outer: &mut Construct) -> Option<Box<Construct>> {
        let outer_arm = outer.only_arm(self.module).filter(|_| self.context.runs(Pass::Flatten))?;
        let arm = &outer.regions[outer_arm];
        let position = arm.nodes.iter().rposition(|node| !node.is_debug(self.module))?;
        let inner = arm.nodes[position].construct()?;
        let inner_arm = inner.only_arm(self.module)?;
        let is_simple =
            self.module.target(arm.end) == Some(outer.merge) && self.jumps_to(outer.merge).len() == 2;
        if !is_simple || !self.may_run_always(outer, arm.nodes[..position].iter(), 1) {
            return None;
        }
        self.context
            .applied(self.module, Pass::Flatten, outer.head, |_| "joined with the branch inside it".into());
        let mut nodes = std::mem::take(&mut outer.regions[outer_arm].nodes);
        nodes.truncate(position + 1);
        let Some(Node::Construct(inner)) = nodes.pop() else { unreachable!("it was just looked at") };
        self.run_always(nodes);
        let mut values = [self.module.arg(inner.head, 0), self.module.bool_constant(inner_arm == 1)];
        values.rotate_left(outer_arm);
        self.module.args_mut(inner.head)[0] = self.select(outer.head, values[0], values[1]);
        // Its weights were for fewer lanes.
        self.module.set_operands(
            inner.head,
            &[self.module.arg(inner.head, 0)],
            &[self.module.literals(inner.head)[0]],
        );
        self.module[inner.head].flags -= Flags::UNIFORM;
        self.prospect.raise(Prospect::Slight);
        Some(inner)
    }

    fn can_select(&self, value: Id) -> bool {
        self.module.numeric_of(value).is_some()
            && self.module.is_plain(value)
            && !self.module[value].is(Flags::PINNED)
    }

    fn select(&mut self, head: Id, yes: Id, no: Id) -> Id {
        let mut condition = self.module.arg(head, 0);
        if let Some(count) = self.module.vector_length(yes).filter(|_| !self.module.header.at_least(1, 4)) {
            let ty = self.module.vector_type(self.module[condition].ty, count);
            condition = self.add(head, Op::CompositeConstruct, ty, &[condition; 4][..count as usize], &[]);
        }
        self.add(head, Op::Select, self.module[yes].ty, &[condition, yes, no], &[])
    }

    /// `if c { jump(a) }; jump(b)` becomes `jump(c ? a : b)`.
    pub(super) fn absorb_short_exit(&mut self, end: Id) {
        let Some(construct) =
            self.out.iter().rev().find(|node| !node.is_debug(self.module)).and_then(Node::construct)
        else {
            return;
        };
        let Some(arm) = construct.short_exit(self.module).filter(|_| self.context.runs(Pass::DeadBranches))
        else {
            return;
        };
        let (head, exit) = (construct.head, construct.regions[arm].end);
        if self.module.target(exit) != self.module.target(end)
            || self.control(construct).contains(SelectionControl::DONT_FLATTEN)
        {
            return;
        }
        let differing = (1..self.module.args(end).len())
            .filter(|&at| self.module.arg(exit, at) != self.module.arg(end, at));
        let differing: Vec<usize> = differing.collect();
        if differing.len() > MAX_SELECTS_FOR_EXIT
            || !differing.iter().all(|&at| self.can_select(self.module.arg(end, at)))
        {
            return;
        }
        while let Some(Node::Inst(_)) = self.out.pop() {}
        for position in differing {
            let mut values = [self.module.arg(exit, position), self.module.arg(end, position)];
            values.rotate_left(arm);
            // The selects stand where the exit's condition is known, which must not decide them.
            self.arms.remove(&self.module.arg(head, 0));
            self.module.args_mut(end)[position] = self.select(head, values[0], values[1]);
        }
        self.module.erase(exit);
        self.prospect.raise(Prospect::Slight);
    }
}
