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

use super::{Manner, first_discard, manner_of, may_travel, objection};
use crate::ir::{Extent, Id, IdMap, Memory, Module, Node};
use crate::passes::Context;

/// Counts the nodes that have been pushed, from 1.
type Position = u32;
type Obstacle = (Id, &'static str);

const MANNERS: [Manner; 2] = [Manner::DEMOTES, Manner::TERMINATES];

pub struct Trail<'a> {
    module: &'a Module,
    context: &'a Context<'a>,
    /// The nodes up to the last discard, in their final order.
    settled: Vec<Node>,
    /// Every node by position with its size, until it is settled.
    open: Vec<Option<(Node, usize)>>,
    /// No node before this one is open.
    first_open: Position,
    open_size: usize,
    last_discard: Id,
    /// The node that defines each value.
    positions: IdMap<Position>,
    /// For each of [`MANNERS`], the nodes that such a discard cannot pass.
    obstacles: [BTreeMap<Position, Obstacle>; 2],
    /// For each bit of [`Memory`], the nodes that write it, in order.
    writes: [Vec<(Position, Id)>; 64],
}

pub struct Plan {
    /// The discard goes after this node.
    stop: Position,
    /// What it takes along, last first.
    moves: Vec<Position>,
    pub obstacle: Option<Obstacle>,
}

impl Plan {
    pub fn goes_further_than(&self, other: &Self) -> bool {
        self.stop < other.stop
    }

    fn stop_at(&mut self, position: Position, obstacle: Obstacle) {
        if position > self.stop {
            (self.stop, self.obstacle) = (position, Some(obstacle));
        }
    }
}

impl<'a> Trail<'a> {
    pub fn new(module: &'a Module, context: &'a Context<'a>, extent: Extent) -> Self {
        Self {
            module,
            context,
            settled: Vec::new(),
            open: vec![None],
            first_open: 1,
            open_size: 0,
            last_discard: Id::NONE,
            positions: IdMap::new(extent),
            obstacles: Default::default(),
            writes: std::array::from_fn(|_| Vec::new()),
        }
    }

    /// Appends a node that stays where it is, unless a discard needs it.
    pub fn push(&mut self, node: Node) {
        let (module, position, mut size) = (self.module, self.open.len() as Position, 0);
        node.for_each_inst(&mut |id| {
            size += usize::from(!module.is_variable(id));
            self.positions[id] = position;
            // The parameters of a label that nothing jumps to are never used.
            module.bindings(id).for_each(|(param, _)| self.positions[param] = position);
            if let Some((stopped, why)) = objection(module, self.context, id) {
                for (obstacles, _) in
                    self.obstacles.iter_mut().zip(MANNERS).filter(|it| stopped.contains(it.1))
                {
                    obstacles.entry(position).or_insert((id, why));
                }
            }
            // Any other write is an obstacle already.
            let writes = self.context.facts.writes(module, id) & (Memory::LOCAL | Memory::OUTPUT);
            writes.positions().for_each(|bit| self.writes[bit].push((position, id)));
        });
        self.open_size += size;
        self.open.push(Some((node, size)));
    }

    /// How far a discard that comes next can move up.
    pub fn plan(&self, discard: &Node, manner: Manner) -> Plan {
        let obstacle = self.last_discard.get().map(|discard| (discard, "comes first"));
        let mut plan = Plan { stop: self.first_open - 1, moves: Vec::new(), obstacle };
        let (mut needed, mut place) = (BinaryHeap::new(), self.open.len() as Position);
        discard.for_each_inst(&mut |id| self.take_along(id, place, &mut needed, &mut plan));
        loop {
            let next = needed.pop();
            if next.is_some_and(|(position, _)| position == place) {
                continue;
            }
            // An obstacle that travels with the discard stays ahead of it, and so is none.
            let passed = next.map_or(0, |(position, _)| position + 1)..place;
            for (obstacles, _) in self.obstacles.iter().zip(MANNERS).filter(|it| manner.contains(it.1)) {
                if let Some((&position, &obstacle)) = obstacles.range(passed.clone()).next_back() {
                    plan.stop_at(position, obstacle);
                }
            }
            let Some((position, value)) = next.filter(|&(position, _)| position > plan.stop) else {
                return plan;
            };
            match &self.open[position as usize] {
                Some((Node::Inst(id), _)) if may_travel(self.module, self.context, *id) => {
                    place = position;
                    plan.moves.push(position);
                    self.take_along(*id, place, &mut needed, &mut plan);
                }
                node => {
                    let head = node.as_ref().and_then(|(node, _)| node.construct()).map(|it| it.head);
                    plan.stop_at(position, (head.unwrap_or(value), "computes its condition"));
                    return plan;
                }
            }
        }
    }

    /// Notes what an instruction that moves up from `place` needs, and the last write that it cannot pass.
    fn take_along(&self, id: Id, place: Position, needed: &mut BinaryHeap<(Position, Id)>, plan: &mut Plan) {
        if !manner_of(self.module, id).is_empty() {
            return;
        }
        let operands = self.module.args(id).iter().filter(|&&arg| self.is_open(arg));
        needed.extend(operands.map(|&arg| (self.positions[arg], arg)));
        for writes in
            self.context.facts.effects(self.module, id).reads.positions().map(|bit| &self.writes[bit])
        {
            if let Some(&(position, write)) = writes[..writes.partition_point(|it| it.0 < place)].last() {
                plan.stop_at(position, (write, "may change what its condition reads"));
            }
        }
    }

    fn is_open(&self, value: Id) -> bool {
        self.open[self.positions[value] as usize].is_some()
    }

    /// Appends a discard at the planned place. Returns how many instructions it has passed.
    pub fn hoist(&mut self, discard: Node, plan: &Plan) -> usize {
        (self.first_open..=plan.stop).chain(plan.moves.iter().rev().copied()).for_each(|it| self.settle(it));
        self.first_open = plan.stop + 1;
        for position in &plan.moves {
            self.obstacles.iter_mut().for_each(|obstacles| _ = obstacles.remove(position));
        }
        // There is no gain in passing only variables and debug information.
        if self.open_size == 0 {
            self.settle_all();
        }
        self.last_discard = first_discard(self.module, &discard).unwrap_or_default();
        self.settled.push(discard);
        self.open_size
    }

    fn settle(&mut self, position: Position) {
        if let Some((node, size)) = self.open[position as usize].take() {
            self.settled.push(node);
            self.open_size -= size;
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
