//! Walks constructs, and removes the branches that are never taken or that do nothing.
//!
//! A construct is decided on the way in, walked, and tidied on the way out. With `k` known to be true:
//!
//! ```text
//! loop {                       loop {                       loop {
//!     if k {                       block {                      if d { break }
//!         if d { break }               if d { break }           a
//!         else { a }                   a                    }
//!     } else { b }                 }
//! }                            }
//! ```
//!
//! On the way in, the outer `if` becomes a block that holds the arm which is taken, so the jumps to its
//! merge keep their target. The walk never sees `b`, and so never counts a jump that stands there.
//! On the way out of the inner `if`, only one arm is found to reach the merge, and its code moves
//! behind the construct. On the way out of the block, its only jump is its own end, so it dissolves.
//!
//! Each step leaves every instruction with the lanes that it had: a merge goes only when a single
//! jump arrives there, and then no lanes could have rejoined at it.
//!
//! Each function that places a construct returns the region's new end, if nothing after it can run.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Prospect, Simplifier};
use crate::ir::{
    Construct, Editor, Id, Ids, Kind, Label, Memory, Node, Opcode, Point, Region, Selector, View,
};
use crate::options::Pass;

/// A constant switch that falls through more cases than this stays, or its blocks would nest as deep.
const MAX_FALLTHROUGH: usize = 16;

impl Simplifier<'_> {
    pub(super) fn construct(&mut self, mut construct: Box<Construct>) -> Option<Id> {
        self.edit.refresh(construct.head);
        let may_prune = self.context.runs(Pass::DeadBranches);
        match construct.kind {
            Kind::If if may_prune => self.decide_if(&mut construct),
            Kind::Switch if may_prune => self.decide_switch(&mut construct),
            _ => {}
        }
        let head = self.dominance.here();
        self.depth += 1;
        self.nearness[construct.merge] = self.depth * 2;
        match construct.kind {
            Kind::Loop => self.walk_loop(&mut construct, head),
            _ => self.walk_arms(&mut construct, head),
        }
        self.depth -= 1;
        if construct.kind == Kind::Switch && may_prune {
            self.merge_bare_cases(&mut construct);
        }
        let is_left = self.arrive(construct.merge, head);
        let end = match construct.kind {
            _ if !may_prune => self.keep(construct),
            Kind::If => self.finish_if(construct),
            Kind::Switch if construct.regions.len() == 1 => self.finish_as_blocks(*construct),
            Kind::Loop if self.jumps_to(construct.body().label).len() == 1 => {
                self.finish_as_blocks(*construct)
            }
            Kind::Block => self.finish_block(*construct),
            Kind::Switch | Kind::Loop => self.keep(construct),
        };
        end.or_else(|| (!is_left).then(|| self.edit.add_unreachable()))
    }

    pub(super) fn keep(&mut self, construct: Box<Construct>) -> Option<Id> {
        self.out.push(Node::Construct(construct));
        None
    }

    fn enter(&mut self, region: &Region) {
        if let Some(entry) = region.entry.get() {
            self.edit.refresh(entry);
            self.record_jump(entry, region.label);
        }
        self.nearness[region.label] = self.depth * 2 + 1;
    }

    fn walk_arms(&mut self, construct: &mut Construct, head: Point) {
        construct.regions.iter().for_each(|region| self.enter(region));
        let condition = (construct.kind == Kind::If).then(|| construct.condition(self.edit));
        for (position, region) in construct.regions.iter_mut().enumerate() {
            self.arrive(region.label, head);
            if let Some(condition) = condition {
                self.arms.entry(condition).or_default()[position] = Some(self.dominance.here());
            }
            if construct.kind == Kind::Switch {
                let outer_scope = std::mem::replace(&mut self.scope, self.dominance.here());
                self.region(region, construct.merge);
                self.closed_scopes.insert(std::mem::replace(&mut self.scope, outer_scope));
            } else {
                self.region(region, construct.merge);
            }
        }
    }

    fn walk_loop(&mut self, construct: &mut Construct, head: Point) {
        // The body also runs after its own writes, which the walk has not yet passed.
        let writes = self.context.facts.loop_writes(self.edit, construct, &mut self.loop_writes);
        self.history.record(Memory::empty(), writes, Id::NONE);
        construct.regions.iter().for_each(|region| self.enter(region));
        let [body, continuing] = construct.body_and_continuing();
        self.dominance.start_after(head);
        let start = self.dominance.here();
        self.define_params(body.label);
        let outer_scope = std::mem::replace(&mut self.scope, start);
        self.region(body, Label::NONE);
        if self.arrive(continuing.label, head) {
            self.region(continuing, Label::NONE);
        } else {
            (continuing.nodes, continuing.end) = (Vec::new(), self.edit.add_unreachable());
            self.edit.retain_params(continuing.label, |_| false);
        }
        self.closed_scopes.insert(start);
        self.scope = outer_scope;
        self.dominance.start_after(start);
        // Only now is the back edge known, so the uses of a parameter that goes have been passed.
        let params = self.edit.owned_args(body.label);
        if self.prune_params(body.label, &self.jumps_to(body.label), start, Editor::replace) {
            let has_constant = params.iter().any(|&param| self.edit.is_constant(self.edit.resolve(param)));
            self.prospect.raise(if has_constant { Prospect::Good } else { Prospect::Slight });
        }
    }

    fn known_condition(&self, condition: Id) -> Option<bool> {
        let taken = self
            .arms
            .get(&condition)
            .into_iter()
            .flatten()
            .position(|arm| arm.is_some_and(|start| self.dominance.dominates(start)));
        taken.map(|arm| arm == 0).or_else(|| Some(self.edit.scalar_bits(condition)? == 1))
    }

    pub(super) fn use_known_conditions(&mut self, id: Id) {
        let count = if let View::Select { .. } = self.edit.view(id) { 1 } else { usize::MAX };
        let known: SmallVec<[_; 2]> =
            self.edit.args(id).iter().take(count).map(|&it| self.known_condition(it)).collect();
        self.edit.change_operands(id, |edit, position, _| Some(edit.bool_constant((*known.get(position)?)?)));
    }

    fn decide_if(&mut self, construct: &mut Construct) {
        if let Some(&[opposite]) = self.edit.operands_of(construct.condition(self.edit), Opcode::LogicalNot)
            && !construct.has_weights(self.edit)
        {
            self.edit.invert(construct, self.edit.resolve(opposite));
        }
        let condition = construct.condition(self.edit);
        let is_impossible = |arm: &Region| self.edit.is_unreachable(arm.end) && arm.is_empty();
        let skipped = self.known_condition(condition).map(usize::from);
        if let Some(skipped) = skipped.or_else(|| construct.regions.iter().position(is_impossible)) {
            self.context.count(Pass::DeadBranches);
            let taken = construct.regions.swap_remove(1 - skipped);
            *construct = self.edit.block(construct.merge, taken.nodes, taken.end);
        }
    }

    fn decide_switch(&mut self, construct: &mut Construct) {
        let selector = construct.condition(self.edit);
        let (Some(bits), Some((scalar, _))) =
            (self.edit.scalar_bits(selector), self.edit.numeric_of(selector))
        else {
            return;
        };
        let cases = &mut construct.regions;
        let find = |wanted: &dyn Fn(&Selector) -> bool| {
            cases.iter().position(|case| case.selectors.iter().any(wanted))
        };
        let chosen = find(&|it| matches!(it, Selector::Value(value) if value & scalar.mask() == bits));
        let Some(first) = chosen.or_else(|| find(&|it| *it == Selector::Default)) else { return };
        let falls_through = |[case, next]: &&[Region; 2]| case.count_jumps_to(self.edit, next.label) > 0;
        let followers = cases[first..].array_windows().take_while(falls_through).count();
        if followers <= MAX_FALLTHROUGH {
            self.context.count(Pass::DeadBranches);
            let run = cases.drain(first..=first + followers).collect();
            *construct = self.edit.sequence(construct.merge, run);
        }
    }

    /// Cases that only make the same jump become one, and the default needs no other selector.
    fn merge_bare_cases(&mut self, construct: &mut Construct) {
        let mut first_with = FxHashMap::<Ids, usize>::default();
        for mut case in std::mem::take(&mut construct.regions) {
            let is_bare =
                case.bare_target(self.edit) == Some(construct.merge) && self.jumps_to(case.label).len() == 1;
            let next = construct.regions.len();
            let first = if is_bare {
                *first_with.entry(self.edit.owned_args(case.end)).or_insert(next)
            } else {
                next
            };
            if first == next {
                construct.regions.push(case);
            } else {
                construct.regions[first].selectors.append(&mut case.selectors);
                self.edit.erase(case.end);
            }
        }
        for &position in first_with.values() {
            if construct.regions[position].selectors.contains(&Selector::Default) {
                construct.regions[position].selectors = vec![Selector::Default];
            }
        }
    }

    pub(super) fn finish_if(&mut self, mut construct: Box<Construct>) -> Option<Id> {
        let merge = construct.merge;
        let jumps = self.jumps_to(merge);
        if self.flatten(&mut construct) {
            return None;
        }
        if let Some(joined) = self.join_conditions(&mut construct) {
            return self.keep(joined);
        }
        // A jump from deeper inside an arm is more than SPIR-V allows, and nesting may be rid of it.
        if jumps.iter().any(|&jump| construct.regions.iter().all(|arm| arm.end != jump)) {
            construct.regions.iter_mut().for_each(|arm| self.nest_early_exits(arm, merge));
            return self.keep(construct);
        }
        let arms = &construct.regions;
        let going_on = match jumps[..] {
            [only] => arms.iter().position(|arm| arm.end == only),
            // The arm that stays nearest goes on, so that code before a break stays in its arm.
            [] => (0..2).max_by_key(|&arm| {
                (
                    self.edit.target(arms[arm].end).map_or(0, |label| self.nearness[label]),
                    !arms[arm].is_empty(),
                )
            }),
            _ => None,
        };
        let Some(arm) = going_on.map(|arm| &mut construct.regions[arm]) else { return self.keep(construct) };
        // The other arm never comes back, so the same lanes run this code after the merge.
        let nodes = std::mem::take(&mut arm.nodes);
        let end = jumps.is_empty().then(|| {
            self.edit.retain_params(merge, |_| false);
            let jump = self.edit.add_jump(arm.end, merge, &[]);
            self.jumps.push(merge, jump);
            std::mem::replace(&mut arm.end, jump)
        });
        self.keep(construct);
        self.out.extend(nodes);
        end
    }
}
