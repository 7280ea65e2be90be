//! Moves a fragment shader's discards up, so that dead pixels skip the shading.
//!
//! ```text
//! lit = shade(); a = alpha(); if a < 0.5 { demote }     =>     a = alpha(); if a < 0.5 { demote }; lit = shade()
//! ```
//!
//! A discard takes along the instructions and the constructs that its condition needs, and stops at the first
//! thing that it may not pass. Inner regions go first, so a discard moves to the start of its arm, and then on with
//! the whole branch or with a copy of it.
//!
//! - `shapes` first brings other ways of writing a discard into this form.
//! - `profile` says what may travel and what may be passed, and `trail` finds the place.
//! - `slices` and `components` offer copies that may get further than the discard itself.
//! - `fates` keeps what the remarks say.

mod components;
mod fates;
mod profile;
mod shapes;
mod slices;
mod trail;

use rustc_hash::FxHashSet;

use crate::ir::{Editor, Extent, Function, Id, IdLists, Kind, Module, Node, Nodes, Region};
use crate::options::{Goal, Pass};
use crate::passes::Context;
use fates::{Fates, Stop};
use profile::{Manner, Profile, is_discard, manner_of};
pub use shapes::run as reshape;
use slices::{Slice, Source};
use trail::{Plan, Trail};

/// A larger construct is mostly shading, and moving it would gain nothing.
const MAX_DISCARD_SIZE: usize = 96;
/// Each level walks all that lies inside it, so this keeps the time linear.
const MAX_DEPTH: usize = 16;
/// Cheap discards go first, and so pass dear ones. Each round moves those whose condition weighs at most this.
const ROUNDS: [usize; 3] = [48, 384, usize::MAX];
/// What the condition of a copy may weigh. The copy may be turned down, so planning it must be cheap.
const MAX_SLICE_WEIGHT: usize = 1024;
/// Surviving pixels pay for a copy, so it must let the others skip this many times its weight.
const SKIPPED_PER_COPIED: usize = 2;

pub fn has_work(module: &Module, function: &Function) -> bool {
    function.body().any_inst(|id| is_discard(module, id))
}

/// Returns whether it has copied code, which the other passes should then tidy.
pub fn run(edit: &mut Editor, function: &mut Function, context: &Context) -> bool {
    let (extent, body) = (edit.extent_for(function), edit.body(function));
    let mut incoming = IdLists::default();
    body.for_each_region(&mut |region| {
        let bindings = region.entry.get().into_iter().chain([region.end]).flat_map(|it| edit.bindings(it));
        bindings.for_each(|(param, value)| incoming.push(param, value));
    });
    let (fates, sliced) = Default::default();
    let mut hoister = Hoister { edit, context, extent, incoming, fates, sliced };
    hoister.region(body, 0);
    hoister.fates.report(hoister.edit, context, body);
    !hoister.sliced.is_empty()
}

struct Hoister<'a> {
    edit: &'a mut Editor,
    context: &'a Context<'a>,
    extent: Extent,
    /// The values that jumps give each parameter.
    incoming: IdLists,
    fates: Fates,
    /// The heads of the constructs from which a copy has been made.
    sliced: FxHashSet<Id>,
}

impl<'a> Hoister<'a> {
    /// Returns whether the region holds a discard.
    fn region(&mut self, region: &mut Region, depth: usize) -> bool {
        let (mut holders, mut end) = (0, 0);
        for (position, node) in region.nodes.iter_mut().enumerate() {
            let holds = match node {
                Node::Inst(id) => is_discard(self.edit, *id),
                Node::Construct(construct) => {
                    construct
                        .regions
                        .iter_mut()
                        .map(|it| usize::from(self.region(it, depth + 1)))
                        .sum::<usize>()
                        > 0
                }
                Node::Debug(_) => false,
            };
            if holds {
                (holders, end) = (holders + 1, position + 1);
            }
        }
        if holders > 0 && depth <= MAX_DEPTH {
            let rounds = if holders == 1 { &ROUNDS[ROUNDS.len() - 1..] } else { &ROUNDS };
            // Discards only move up, so what follows the last one plays no part.
            let rest = region.nodes.split_off(end);
            rounds.iter().for_each(|&limit| self.round(region, depth, limit));
            region.nodes.extend(rest);
        } else if holders > 0 && depth == MAX_DEPTH + 1 {
            region.for_each_inst(&mut |id| {
                self.fates.stop(self.edit, is_discard(self.edit, id).then_some(id).as_slice(), Stop::TooDeep)
            });
        }
        let manner = manner_of(self.edit, region.end);
        if let Some(last) =
            region.nodes.code().next_back().filter(|_| !manner.is_empty() && depth <= MAX_DEPTH)
        {
            let obstacle = Profile::of(self.edit, self.context, last).obstacle_to(manner);
            self.fates.moved(self.edit, &[region.end], 0, obstacle);
        }
        holders > 0 || !manner.is_empty()
    }

    fn round(&mut self, region: &mut Region, depth: usize, limit: usize) {
        let mut trail = Trail::new(self.context, if depth == 0 { self.extent } else { Extent(0) });
        for node in std::mem::take(&mut region.nodes) {
            let profile = Profile::of(self.edit, self.context, &node);
            if profile.discards.is_empty() {
                trail.push(self.edit, node, &profile);
            } else {
                self.place(&mut trail, node, profile, limit);
            }
        }
        region.nodes = trail.finish();
    }

    fn place(&mut self, trail: &mut Trail<'a>, mut node: Node, mut profile: Profile, limit: usize) {
        if let Some((slice, own, plan)) = self.best_slice(trail, &node, &profile, limit) {
            let Node::Construct(construct) = &mut node else { unreachable!("only constructs are sliced") };
            self.sliced.insert(construct.head);
            self.hoist(trail, slice.node, &own, &plan);
            match slice.source {
                Source::Whole => return,
                Source::Leads(leads) => slices::remove_discards(self.edit, construct, &leads),
                Source::Kills => {
                    self.edit.require_demotion();
                    for &kill in &profile.discards {
                        let outcome =
                            |_: &Module| "kept behind a demote, since it may guard what follows".into();
                        self.context.applied(self.edit, Pass::DiscardToDemote, kill, outcome);
                    }
                }
            }
            profile = Profile::of(self.edit, self.context, &node);
        }
        if !moves_whole(&profile) {
            let is_loop = node.construct().is_some_and(|it| it.kind == Kind::Loop);
            self.fates.stop(self.edit, &profile.discards, Stop::Shares { is_loop });
            return trail.push(self.edit, node, &profile);
        }
        // One that is stuck would hold up the later ones of this round.
        let is_stuck = |plan: &Plan| limit != usize::MAX && plan.skipped == 0 && trail.open_weight() > limit;
        match trail.plan(self.edit, &node, &profile, limit).filter(|plan| !is_stuck(plan)) {
            // The remark is about the demote that has gone ahead of it.
            Some(plan) if node.construct().is_some_and(|it| self.sliced.contains(&it.head)) => {
                trail.hoist(node, &profile, &plan);
            }
            Some(plan) => self.hoist(trail, node, &profile, &plan),
            None => trail.push(self.edit, node, &profile),
        }
    }

    fn hoist(&mut self, trail: &mut Trail, node: Node, profile: &Profile, plan: &Plan) {
        let crossed = trail.hoist(node, profile, plan);
        self.fates.moved(self.edit, &profile.discards, crossed, plan.obstacle);
    }

    /// The copy that gains most over moving the node itself, if any gains enough.
    fn best_slice(
        &mut self,
        trail: &Trail,
        node: &Node,
        profile: &Profile,
        limit: usize,
    ) -> Option<(Slice, Profile, Plan)> {
        let construct =
            node.construct().filter(|it| trail.open_weight() > 0 && !self.sliced.contains(&it.head))?;
        let (context, is_whole) = (self.context, moves_whole(profile));
        let may_demote = context.options.discard_to_demote
            && context.runs(Pass::DiscardToDemote)
            && profile.manner.contains(Manner::TERMINATES);
        let offers = [
            is_whole.then(|| components::narrow(self.edit, context, &self.incoming, node)).flatten(),
            (!is_whole || may_demote).then(|| slices::leads(self.edit, context, construct)).flatten(),
            may_demote.then(|| slices::demotes(self.edit, context, node, is_whole)).flatten(),
        ];
        let (mut best, mut to_beat) = (None, None);
        for slice in offers.into_iter().flatten() {
            let own = Profile::of(self.edit, context, &slice.node);
            let Some(plan) = trail.plan(self.edit, &slice.node, &own, limit.min(MAX_SLICE_WEIGHT)) else {
                continue;
            };
            let to_beat = to_beat.get_or_insert_with(|| {
                let plan = is_whole.then(|| trail.plan(self.edit, node, profile, MAX_SLICE_WEIGHT));
                plan.flatten().map_or(0, |it| it.skipped)
            });
            let copied =
                if matches!(slice.source, Source::Whole) { own.weight - profile.weight } else { own.weight };
            let gain = plan.skipped.saturating_sub(copied * SKIPPED_PER_COPIED);
            let is_wanted = context.options.goal == Goal::Speed || matches!(slice.source, Source::Kills);
            if gain > *to_beat && is_wanted {
                (*to_beat, best) = (gain, Some((slice, own, plan)));
            } else if plan.skipped > *to_beat {
                self.fates.stop(self.edit, &own.discards, Stop::CopyCosts { copied, skipped: plan.skipped });
            } else if !is_whole {
                self.fates.moved(self.edit, &own.discards, 0, plan.obstacle);
            }
        }
        let words = |slice: &Slice| slice.node.construct().map_or(0, |it| it.words(self.edit));
        best.filter(|(slice, ..)| context.budget.code.try_spend(words(slice)))
    }
}

fn moves_whole(profile: &Profile) -> bool {
    profile.is_pure && profile.size <= MAX_DISCARD_SIZE && !profile.discards.is_empty()
}
