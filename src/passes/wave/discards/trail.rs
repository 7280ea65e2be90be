//! The code before a discard, indexed so that finding its place costs only what moves with it.
//!
//! ```text
//! settled: a1; if a1 { demote }     open: shade1; shade2; a2     next: if a2 { demote }
//! settled: a1; if a1 { demote }; a2; if a2 { demote }            open: shade1; shade2
//! ```
//!
//! Every discard passes all the shading before it, so none may look at that shading. The obstacles
//! and the writes are listed by position instead, and a discard visits only those and what it needs.

use std::collections::{BTreeMap, BinaryHeap};

use super::profile::{MANNERS, Obstacle, Profile, is_discard};
use crate::ir::{Extent, Id, IdMap, Module, Node};
use crate::passes::Context;

/// Counts the nodes that have been pushed, from 1.
type Position = u32;

struct Open {
    node: Node,
    may_travel: bool,
    size: usize,
    weight: usize,
}

pub struct Trail<'a> {
    context: &'a Context<'a>,
    /// The nodes up to the last discard, in their final order.
    settled: Vec<Node>,
    /// Every node by position, until it is settled.
    open: Vec<Option<Open>>,
    /// The weight of all nodes up to each position.
    weights: Vec<usize>,
    /// No node before this one is open.
    first_open: Position,
    open_size: usize,
    open_weight: usize,
    last_discard: Id,
    /// The node that defines each value.
    positions: IdMap<Position>,
    /// For each of [`MANNERS`], the nodes that such a discard cannot pass.
    obstacles: [BTreeMap<Position, Obstacle>; 3],
    /// For each bit of `Memory`, the nodes that write it, in order.
    writes: [Vec<(Position, Id)>; 64],
}

pub struct Plan {
    /// The discard goes after this node.
    stop: Position,
    /// What it takes along, last first.
    moves: Vec<Position>,
    /// About the weight of what it passes.
    pub skipped: usize,
    pub obstacle: Option<Obstacle>,
}

impl Plan {
    fn stop_at(&mut self, position: Position, obstacle: Obstacle) {
        if position > self.stop {
            (self.stop, self.obstacle) = (position, Some(obstacle));
        }
    }
}

impl<'a> Trail<'a> {
    pub fn new(context: &'a Context<'a>, extent: Extent) -> Self {
        Self {
            context,
            settled: Vec::new(),
            open: vec![None],
            weights: vec![0],
            first_open: 1,
            open_size: 0,
            open_weight: 0,
            last_discard: Id::NONE,
            positions: IdMap::new(extent),
            obstacles: Default::default(),
            writes: std::array::from_fn(|_| Vec::new()),
        }
    }

    /// The most that a discard could pass.
    pub fn open_weight(&self) -> usize {
        self.open_weight
    }

    /// Appends a node that stays where it is, unless a discard needs it.
    pub fn push(&mut self, module: &Module, node: Node, profile: &Profile) {
        let (position, &Profile { size, weight, .. }) = (self.open.len() as Position, profile);
        node.for_each_inst(&mut |id| self.positions[id] = position);
        node.construct().inspect(|it| it.for_each_param(module, |param| self.positions[param] = position));
        for (obstacles, own) in self.obstacles.iter_mut().zip(profile.obstacles) {
            obstacles.extend(own.map(|it| (position, it)));
        }
        for &(memory, id) in &profile.writes {
            memory.positions().for_each(|bit| self.writes[bit].push((position, id)));
        }
        (self.open_size, self.open_weight) = (self.open_size + size, self.open_weight + weight);
        self.weights.push(self.weights[position as usize - 1] + weight);
        self.open.push(Some(Open {
            node,
            may_travel: profile.is_pure && profile.discards.is_empty(),
            size,
            weight,
        }));
    }

    /// How far a discard that comes next can move up. `None` if it and what it takes along weigh over `limit`.
    pub fn plan(&self, module: &Module, discard: &Node, profile: &Profile, limit: usize) -> Option<Plan> {
        let obstacle = self.last_discard.get().map(|discard| (discard, "comes first"));
        let mut plan = Plan { stop: self.first_open - 1, moves: Vec::new(), skipped: 0, obstacle };
        let (mut needed, mut place, mut moved) = (BinaryHeap::new(), self.open.len() as Position, 0);
        let room = limit.checked_sub(profile.weight)?;
        self.take_along(module, discard, place, &mut needed, &mut plan);
        loop {
            let next = needed.pop();
            if next.is_some_and(|(position, _)| position == place) {
                continue;
            }
            // An obstacle that travels with the discard stays ahead of it, and so is none.
            let passed = next.map_or(0, |(position, _)| position + 1)..place;
            for (obstacles, _) in
                self.obstacles.iter().zip(MANNERS).filter(|it| profile.manner.contains(it.1))
            {
                if let Some((&position, &obstacle)) = obstacles.range(passed.clone()).next_back() {
                    plan.stop_at(position, obstacle);
                }
            }
            let Some((position, value)) = next.filter(|&(position, _)| position > plan.stop) else { break };
            let open = self.open[position as usize].as_ref().expect("only open nodes are needed");
            if !open.may_travel {
                let head = open.node.construct().map(|it| it.head);
                plan.stop_at(position, (head.unwrap_or(value), "computes its condition, and cannot move"));
                break;
            }
            (place, moved) = (position, moved + open.weight);
            if moved > room {
                return None;
            }
            plan.moves.push(position);
            self.take_along(module, &open.node, place, &mut needed, &mut plan);
        }
        let after_stop = self.weights[self.open.len() - 1] - self.weights[plan.stop as usize];
        Some(Plan { skipped: after_stop.min(self.open_weight).saturating_sub(moved), ..plan })
    }

    /// Notes what a node that moves up from `place` needs, and the last write that it cannot pass.
    fn take_along(
        &self,
        module: &Module,
        node: &Node,
        place: Position,
        needed: &mut BinaryHeap<(Position, Id)>,
        plan: &mut Plan,
    ) {
        node.for_each_inst(&mut |id| {
            if is_discard(module, id) {
                return;
            }
            let operands = module.args(id).iter().map(|&arg| (self.positions[arg], arg));
            needed.extend(operands.filter(|&(at, _)| at < place && self.open[at as usize].is_some()));
            for writes in
                self.context.facts.effects(module, id).reads.positions().map(|bit| &self.writes[bit])
            {
                if let Some(&(position, write)) = writes[..writes.partition_point(|it| it.0 < place)].last() {
                    plan.stop_at(position, (write, "may change what its condition reads"));
                }
            }
        });
    }

    /// Appends a discard at the planned place. Returns how many instructions it has passed.
    pub fn hoist(&mut self, discard: Node, profile: &Profile, plan: &Plan) -> usize {
        (self.first_open..=plan.stop).chain(plan.moves.iter().rev().copied()).for_each(|it| self.settle(it));
        self.first_open = plan.stop + 1;
        for position in &plan.moves {
            self.obstacles.iter_mut().for_each(|obstacles| _ = obstacles.remove(position));
        }
        // There is no gain in passing only variables and debug information.
        if self.open_size == 0 {
            self.settle_all();
        }
        self.last_discard = profile.discards[0];
        self.settled.push(discard);
        self.open_size
    }

    fn settle(&mut self, position: Position) {
        if let Some(Open { node, size, weight, .. }) = self.open[position as usize].take() {
            self.settled.push(node);
            (self.open_size, self.open_weight) = (self.open_size - size, self.open_weight - weight);
        }
    }

    fn settle_all(&mut self) {
        let end = self.open.len() as Position;
        (std::mem::replace(&mut self.first_open, end)..end).for_each(|position| self.settle(position));
    }

    pub fn finish(mut self) -> Vec<Node> {
        self.settle_all();
        self.settled
    }
}
