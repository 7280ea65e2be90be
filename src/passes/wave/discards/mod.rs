//! Moves a fragment shader's conditional discards up, so that dead pixels skip the shading.
//!
//! ```text
//! lit = shade(); a = alpha(); if a < 0.5 { demote }     =>     a = alpha(); if a < 0.5 { demote }; lit = shade()
//! ```
//!
//! A discard takes along the instructions that its condition needs, and stops at the first thing
//! that it may not pass. Discards keep their order, so no condition runs where it did not.

mod trail;

use spirv::BuiltIn;

use crate::analysis::root_of;
use crate::ir::{Collective, Editor, Function, Id, Kind, Lanes, Marks, Memory, Module, Node, Traits};
use crate::options::Pass;
use crate::passes::Context;
pub use trail::Trail;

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

fn manner_of(module: &Module, id: Id) -> Manner {
    let mut manner = Manner::empty();
    manner.set(Manner::DEMOTES, module.opcode(id).is(Marks::DEMOTES));
    manner.set(Manner::TERMINATES, module.opcode(id).is(Marks::TERMINATES));
    manner
}

pub fn run(edit: &mut Editor, function: &mut Function, context: &Context) {
    let discards = find(edit, context, &function.body().nodes);
    if discards.is_empty() {
        return;
    }
    let (extent, body) = (edit.extent_for(function), edit.body(function));
    let mut rest = std::mem::take(&mut body.nodes).into_iter();
    let (mut trail, mut start) = (Trail::new(edit, context, extent), 0);
    for (position, discard) in discards {
        rest.by_ref().take(position - start).for_each(|node| trail.push(node));
        start = position + 1;
        let Some(node) = rest.next() else { break };
        let plan = trail.plan(&node, discard.manner);
        let stop =
            plan.obstacle.map(|(id, why)| move |module: &Module| format!("{} {why}", module.describe(id)));
        match (trail.hoist(node, &plan), stop) {
            (0, None) => {}
            (0, Some(stop)) => context
                .declined(edit, Pass::HoistDiscards, discard.inst, |it| format!("not hoisted: {}", stop(it))),
            (crossed, stop) => {
                let limit = |it: &Module| {
                    stop.map_or(String::new(), |stop| format!(", and no further: {}", stop(it)))
                };
                context.applied(edit, Pass::HoistDiscards, discard.inst, |it| {
                    format!("hoisted above {crossed} instructions{}", limit(it))
                });
            }
        }
    }
    body.nodes = trail.finish();
    body.nodes.extend(rest);
}

/// A construct that may discard, and does nothing else that shows.
struct Discard {
    manner: Manner,
    /// The first instruction in it that discards.
    inst: Id,
}

/// The discards among `nodes`, with their positions.
fn find(module: &Module, context: &Context, nodes: &[Node]) -> Vec<(usize, Discard)> {
    let at = |(position, node)| Some((position, Discard::at(module, context, node)?));
    nodes.iter().enumerate().filter_map(at).collect()
}

impl Discard {
    fn at(module: &Module, context: &Context, node: &Node) -> Option<Self> {
        node.construct().filter(|construct| construct.kind != Kind::Loop)?;
        let inst = first_discard(module, node)?;
        let (mut manner, mut is_plain, mut size) = (Manner::empty(), true, 0);
        node.for_each_inst(&mut |id| {
            let own = manner_of(module, id);
            manner |= own;
            is_plain &= !own.is_empty() || may_travel(module, context, id) && !module.is_return(id);
            size += 1;
        });
        if !is_plain {
            context.declined(module, Pass::HoistDiscards, inst, |_| {
                "not hoisted: it shares its branch with other effects".into()
            });
        }
        (is_plain && size <= MAX_DISCARD_SIZE).then_some(Self { manner, inst })
    }
}

fn first_discard(module: &Module, node: &Node) -> Option<Id> {
    let mut first = None;
    node.for_each_inst(&mut |id| {
        if first.is_none() && !manner_of(module, id).is_empty() {
            first = Some(id);
        }
    });
    first
}

/// Whether the instruction may move up along with a discard that stays after it.
fn may_travel(module: &Module, context: &Context, id: Id) -> bool {
    let effects = context.facts.effects(module, id);
    let is_vote = matches!(module.collective(id), Some((Collective::QuadVote, _)));
    effects.has(Traits::UNOBSERVED) && effects.writes.is_empty() && effects.lanes < Lanes::Group && !is_vote
}

/// Which discards cannot move above the instruction, whatever their condition, and why.
fn objection(module: &Module, context: &Context, id: Id) -> Option<(Manner, &'static str)> {
    let effects = context.facts.effects(module, id);
    let asks_for_helper = module.opcode(id).is(Marks::SEES_HELPERS)
        || module
            .loaded_pointer(id)
            .is_some_and(|it| module.built_in(root_of(module, it)) == Some(BuiltIn::HelperInvocation));
    match effects.lanes {
        _ if module.is_return(id) => Some((Manner::all(), "may leave first")),
        _ if !manner_of(module, id).is_empty() => Some((Manner::all(), "comes first")),
        _ if asks_for_helper => Some((Manner::DEMOTES, "would see the difference")),
        Lanes::Group => Some((Manner::all(), "involves other lanes")),
        _ if !effects.has(Traits::UNOBSERVED)
            || !(Memory::LOCAL | Memory::OUTPUT).contains(effects.writes) =>
        {
            Some((Manner::all(), "has an effect that must happen"))
        }
        Lanes::Derivative | Lanes::Quad => {
            Some((Manner::TERMINATES, "needs its neighbours; try --discard-to-demote"))
        }
        Lanes::None => None,
    }
}
