//! Moves a fragment shader's conditional discards up, so that dead pixels skip the shading.
//!
//! ```text
//! lit = shade(); a = alpha(); if a < 0.5 { demote }     =>     a = alpha(); if a < 0.5 { demote }; lit = shade()
//! ```
//!
//! A discard takes along the instructions that its condition needs, and stops at the first thing
//! that it may not pass. Discards keep their order, so no condition runs where it did not.

use spirv::{BuiltIn, Op};

use crate::analysis::root_of;
use crate::ir::{Construct, Flags, Function, Id, IdMap, Kind, Lanes, Memory, Module, Node, Region, Traits};
use crate::options::Pass;
use crate::passes::Context;

/// A larger construct is mostly shading, and moving it would gain nothing.
const MAX_DISCARD_SIZE: usize = 96;

bitflags::bitflags! {
    /// How a discard may behave. Drivers implement `OpKill` as either.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Manner: u8 {
        const DEMOTES = 1;
        const TERMINATES = 2;
    }
}

fn manner_of(op: Op) -> Manner {
    match op {
        Op::DemoteToHelperInvocation => Manner::DEMOTES,
        Op::TerminateInvocation => Manner::TERMINATES,
        Op::Kill => Manner::all(),
        _ => Manner::empty(),
    }
}

pub fn run(module: &mut Module, function: &mut Function, context: &Context) {
    let nodes = &mut function.body.nodes;
    for position in 0..nodes.len() {
        let Some(discard) = Discard::at(module, context, &nodes[position]) else { continue };
        let plan = discard.plan(module, context, &nodes[..position]);
        let stop =
            plan.obstacle.map(|(id, why)| move |module: &Module| format!("{} {why}", module.describe(id)));
        match (plan.crossed, stop) {
            (0, None) => {}
            (0, Some(stop)) => context.declined(module, Pass::HoistDiscards, discard.inst, |it| {
                format!("not hoisted: {}", stop(it))
            }),
            (crossed, stop) => {
                let limit = |it: &Module| {
                    stop.map_or(String::new(), |stop| format!(", and no further: {}", stop(it)))
                };
                context.applied(module, Pass::HoistDiscards, discard.inst, |it| {
                    format!("hoisted above {crossed} instructions{}", limit(it))
                });
                plan.apply(&mut nodes[..=position]);
            }
        }
    }
}

/// A construct that may discard, and does nothing else that shows.
pub struct Discard<'a> {
    construct: &'a Construct,
    pub manner: Manner,
    /// The first instruction in it that discards.
    pub inst: Id,
}

pub struct Plan {
    /// For each node from the new place to the discard, whether it moves.
    moves: Vec<bool>,
    pub crossed: usize,
    obstacle: Option<(Id, &'static str)>,
}

impl Plan {
    /// `nodes` ends with the discard.
    fn apply(&self, nodes: &mut [Node]) {
        let start = nodes.len() - self.moves.len();
        let taken = nodes[start..].iter_mut().map(|node| std::mem::replace(node, Node::Inst(Id::NONE)));
        let (moved, stayed): (Vec<_>, Vec<_>) = taken.zip(&self.moves).partition(|(_, moves)| **moves);
        nodes[start..]
            .iter_mut()
            .zip(moved.into_iter().chain(stayed))
            .for_each(|(place, (node, _))| *place = node);
    }
}

impl<'a> Discard<'a> {
    pub fn at(module: &Module, context: &Context, node: &'a Node) -> Option<Self> {
        let construct = node.construct().filter(|construct| construct.kind != Kind::Loop)?;
        let mut has_discard = false;
        node.for_each_inst(&mut |id| has_discard |= !manner_of(module[id].op).is_empty());
        if !has_discard {
            return None;
        }
        let mut discard = Self { construct, manner: Manner::empty(), inst: Id::NONE };
        let (mut is_plain, mut size) = (true, 0);
        node.for_each_inst(&mut |id| {
            let manner = manner_of(module[id].op);
            discard.manner |= manner;
            discard.inst = discard.inst.get().unwrap_or(if manner.is_empty() { Id::NONE } else { id });
            is_plain &= !manner.is_empty() || may_travel(module, context, id) && !module[id].is_return();
            size += usize::from(!module[id].is(Flags::DEBUG));
        });
        if !is_plain {
            context.declined(module, Pass::HoistDiscards, discard.inst, |_| {
                "not hoisted: it shares its branch with other effects".into()
            });
        }
        (is_plain && size <= MAX_DISCARD_SIZE).then_some(discard)
    }

    /// How far it can move up among the nodes before it.
    pub fn plan(&self, module: &Module, context: &Context, before: &[Node]) -> Plan {
        let mut group = Group { module, context, is_needed: IdMap::default(), reads: Memory::empty() };
        group.add(self.construct.head);
        self.construct.regions.iter().for_each(|region| region.for_each_inst(&mut |id| group.add(id)));
        let mut plan = Plan { moves: vec![true], crossed: 0, obstacle: None };
        for node in before.iter().rev() {
            let moves = match *node {
                Node::Inst(id) if group.is_needed[id] && may_travel(module, context, id) => {
                    group.add(id);
                    true
                }
                _ => {
                    let mut size = 0;
                    node.for_each_inst(&mut |id| {
                        plan.obstacle =
                            plan.obstacle.or_else(|| Some((id, group.objection(id, self.manner)?)));
                        size += usize::from(!module[id].is(Flags::DEBUG) && !module[id].is_variable());
                    });
                    plan.obstacle = plan.obstacle.or_else(|| group.needed_result(node));
                    if plan.obstacle.is_some() {
                        break;
                    }
                    plan.crossed += size;
                    false
                }
            };
            plan.moves.push(moves);
        }
        plan.moves.reverse();
        plan
    }
}

/// Whether the instruction may move up along with a discard that stays after it.
fn may_travel(module: &Module, context: &Context, id: Id) -> bool {
    let effects = context.facts.effects(module, id);
    let is_vote = matches!(module[id].op, Op::GroupNonUniformQuadAllKHR | Op::GroupNonUniformQuadAnyKHR);
    effects.has(Traits::UNOBSERVED) && effects.writes.is_empty() && effects.lanes < Lanes::Group && !is_vote
}

/// The instructions that move.
struct Group<'a> {
    module: &'a Module,
    context: &'a Context<'a>,
    is_needed: IdMap<bool>,
    reads: Memory,
}

impl Group<'_> {
    fn add(&mut self, id: Id) {
        self.module.args(id).iter().for_each(|&arg| self.is_needed[arg] = true);
        if manner_of(self.module[id].op).is_empty() {
            self.reads |= self.context.facts.effects(self.module, id).reads;
        }
    }

    fn needed_result(&self, node: &Node) -> Option<(Id, &'static str)> {
        let construct = node.construct()?;
        let is_needed = |label: Id| self.module.args(label).iter().any(|&param| self.is_needed[param]);
        let mut has_result = construct.labels().any(is_needed);
        let inner = |region: &Region| region.constructs().flat_map(Construct::labels).any(is_needed);
        construct
            .regions
            .iter()
            .for_each(|outer| outer.for_each_region(&mut |region| has_result |= inner(region)));
        has_result.then_some((construct.head, "computes its condition"))
    }

    /// Why the group cannot move above the instruction.
    fn objection(&self, id: Id, manner: Manner) -> Option<&'static str> {
        let (module, op) = (self.module, self.module[id].op);
        let effects = self.context.facts.effects(module, id);
        let asks_for_helper = op == Op::IsHelperInvocationEXT
            || op == Op::Load
                && module.built_in(root_of(module, module.arg(id, 0))) == Some(BuiltIn::HelperInvocation);
        match effects.lanes {
            _ if self.is_needed[id] => Some("computes its condition"),
            _ if module[id].is_return() => Some("may leave first"),
            _ if !manner_of(op).is_empty() => Some("comes first"),
            _ if asks_for_helper => manner.contains(Manner::DEMOTES).then_some("would see the difference"),
            _ if effects.writes.intersects(self.reads) => Some("may change what its condition reads"),
            Lanes::Group => Some("involves other lanes"),
            _ if !effects.has(Traits::UNOBSERVED)
                || !(Memory::LOCAL | Memory::OUTPUT).contains(effects.writes) =>
            {
                Some("has an effect that must happen")
            }
            Lanes::Derivative | Lanes::Quad if manner.contains(Manner::TERMINATES) => {
                Some("needs its neighbours; try --discard-to-demote")
            }
            _ => None,
        }
    }
}
