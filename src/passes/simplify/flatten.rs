//! Turns cheap branches into selects.
//!
//! ```text
//! if c { jump(a + 1) } else { jump(b) } (r)     =>     r = c ? a + 1 : b
//! if c { d = ...; if d { x } }                  =>     d = ...; if (c ? d : false) { x }
//! ```
//!
//! Both arms then always run, so each instruction in them must be harmless whatever its operands.
//! A subgroup operation would get more lanes, unless the condition is uniform.

use spirv::SelectionControl;

use super::{Prospect, Simplifier};
use crate::ir::{Construct, Id, Ids, Lanes, Marks, Module, Node, Nodes, Traits, View};
use crate::options::Pass;
use crate::passes::cost;

/// What a branch costs, in simple operations on one component.
const BUDGET: usize = 12;
const HINTED_BUDGET: usize = 256;
/// A jump and its block cost two instructions, so more selects than that do not pay.
const MAX_SELECTS_FOR_EXIT: usize = 2;

impl Simplifier<'_> {
    /// Whether `nodes` may run whichever way the construct's condition goes, and is cheap enough to.
    fn may_run_always<'n>(
        &self,
        construct: &Construct,
        nodes: impl Iterator<Item = &'n Node>,
        selects: usize,
    ) -> bool {
        let (module, control) = (&**self.edit, construct.selection_control(self.edit));
        let decline = |why: &dyn Fn(&Module) -> String| {
            self.context
                .declined(module, Pass::Flatten, construct.head, |it| format!("not flattened: {}", why(it)));
            false
        };
        let (mut total, mut is_empty) = (selects, true);
        for node in nodes {
            let Node::Inst(id) = *node else { return false };
            let effects = self.context.facts.effects(module, id);
            // A second operand picks a lane or a cluster, and the condition may be what keeps it in range.
            let takes_any_operand = || {
                module.opcode(id).is(Marks::ANY_OPERAND)
                    && module.collective(id).is_some_and(|it| it.1.len() < 2)
            };
            if !self.context.runs(Pass::Flatten) || !effects.has(Traits::DELETE) {
                return false;
            } else if effects.lanes != Lanes::None {
                if !takes_any_operand() || !construct.is_uniform(module) {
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
        let params = self.edit.owned_args(construct.merge);
        let selects = params.iter().map(|&param| self.edit.vector_length(param).unwrap_or(1) as usize).sum();
        let can_flatten =
            construct.regions.iter().all(|arm| self.edit.target(arm.end) == Some(construct.merge))
                && params.iter().all(|&param| self.can_select(param))
                && self.may_run_always(
                    construct,
                    construct.regions.iter().flat_map(|arm| arm.nodes.code()),
                    selects,
                );
        if !can_flatten {
            return false;
        }
        if construct.regions.iter().all(|arm| arm.is_empty()) {
            self.context.count(Pass::DeadBranches);
        } else {
            self.context.applied(self.edit, Pass::Flatten, construct.head, |_| "flattened".into());
        }
        construct.regions.iter_mut().for_each(|arm| self.run_always(std::mem::take(&mut arm.nodes)));
        for (position, param) in params.into_iter().enumerate() {
            let [yes, no] = [0, 1].map(|arm| self.edit.jump_values(construct.regions[arm].end)[position]);
            let value = self.select(construct.head, construct.condition(self.edit), [yes, no]);
            self.edit.replace_ahead(param, value);
        }
        true
    }

    /// What a debugger is told in an arm holds only there, so it is dropped.
    fn run_always(&mut self, nodes: Vec<Node>) {
        for id in nodes.iter().filter_map(Node::inst) {
            self.place(id);
            self.prospect.raise(Prospect::Slight);
        }
    }

    /// Joins an `If` whose only arm ends in another such `If`. Returns that one, with both conditions.
    pub(super) fn join_conditions(&mut self, outer: &mut Construct) -> Option<Box<Construct>> {
        let outer_arm = outer.only_arm(self.edit).filter(|_| self.context.runs(Pass::Flatten))?;
        let arm = &outer.regions[outer_arm];
        let (position, inner) = arm.nodes.last_construct()?;
        let inner_arm = inner.only_arm(self.edit)?;
        let is_simple =
            self.edit.target(arm.end) == Some(outer.merge) && self.jumps_to(outer.merge).len() == 2;
        if !is_simple || !self.may_run_always(outer, arm.nodes[..position].code(), 1) {
            return None;
        }
        self.context
            .applied(self.edit, Pass::Flatten, outer.head, |_| "joined with the branch inside it".into());
        let mut nodes = std::mem::take(&mut outer.regions[outer_arm].nodes);
        nodes.truncate(position + 1);
        let Some(Node::Construct(inner)) = nodes.pop() else { unreachable!("it was just looked at") };
        self.run_always(nodes);
        let mut values = [inner.condition(self.edit), self.edit.bool_constant(inner_arm == 1)];
        values.rotate_left(outer_arm);
        let both = self.select(outer.head, outer.condition(self.edit), values);
        self.edit.set_condition(&inner, both);
        self.prospect.raise(Prospect::Slight);
        Some(inner)
    }

    fn can_select(&self, value: Id) -> bool {
        self.edit.numeric_of(value).is_some() && self.edit.is_plain(value) && !self.edit.is_opaque(value)
    }

    fn select(&mut self, head: Id, mut condition: Id, [yes, no]: [Id; 2]) -> Id {
        // Before SPIR-V 1.4, each component needs a condition of its own.
        if let Some(count) = self.edit.vector_length(yes).filter(|_| !self.edit.header.at_least(1, 4)) {
            let ty = self.edit.vector_type(self.edit.type_of(condition), count);
            condition = self.add(head, View::Construct { ty, parts: &[condition; 4][..count as usize] });
        }
        self.add(head, View::Select { condition, yes, no })
    }

    /// `if c { jump(a) }; jump(b)` becomes `jump(c ? a : b)`.
    pub(super) fn absorb_short_exit(&mut self, end: Id) -> Option<()> {
        let (position, construct) =
            self.out.last_construct().filter(|_| self.context.runs(Pass::DeadBranches))?;
        let arm = construct.short_exit(self.edit)?;
        let (head, condition, exit) =
            (construct.head, construct.condition(self.edit), construct.regions[arm].end);
        let label = self.edit.target(end).filter(|&label| self.edit.target(exit) == Some(label))?;
        let [early, mut values] = [exit, end].map(|jump| Ids::from_slice(self.edit.jump_values(jump)));
        let differing: Vec<usize> = (0..values.len()).filter(|&at| early[at] != values[at]).collect();
        if construct.selection_control(self.edit).contains(SelectionControl::DONT_FLATTEN)
            || differing.len() > MAX_SELECTS_FOR_EXIT
            || !differing.iter().all(|&at| self.can_select(values[at]))
        {
            return None;
        }
        self.out.truncate(position);
        for at in differing {
            let mut choices = [early[at], values[at]];
            choices.rotate_left(arm);
            // The selects stand where the exit's condition is known, which must not decide them.
            self.arms.remove(&condition);
            values[at] = self.select(head, condition, choices);
        }
        self.edit.retarget(end, label, &values);
        self.edit.erase(exit);
        self.prospect.raise(Prospect::Slight);
        Some(())
    }
}
