//! What a node means to a discard: whether it is one, may travel with one, or stands in its way.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spirv::BuiltIn;

use crate::analysis::root_of;
use crate::ir::{Collective, Id, Ids, Kind, Lanes, Marks, Memory, Module, Node, Traits};
use crate::passes::wave::demote::is_defined;
use crate::passes::{Context, cost};

/// Rough weights, in simple operations.
const SAMPLE_WEIGHT: usize = 16;
const CALL_WEIGHT: usize = 64;
const ASSUMED_TRIPS: usize = 8;
/// It keeps sums of weights from overflowing.
const MAX_WEIGHT: usize = 1 << 16;

bitflags::bitflags! {
    /// How a discard may behave. Drivers implement `OpKill` as either of the first two.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Manner: u8 {
        const DEMOTES = 1;
        const TERMINATES = 2;
        /// Its condition may be harmful for a lane that an earlier discard would have stopped.
        const IS_GUARDED = 4;
    }
}

pub const MANNERS: [Manner; 3] = [Manner::DEMOTES, Manner::TERMINATES, Manner::IS_GUARDED];

/// An instruction, and the rest of a sentence about it.
pub type Obstacle = (Id, &'static str);

pub fn manner_of(module: &Module, id: Id) -> Manner {
    let mut manner = Manner::empty();
    manner.set(Manner::DEMOTES, module.opcode(id).is(Marks::DEMOTES));
    manner.set(Manner::TERMINATES, module.opcode(id).is(Marks::TERMINATES));
    manner
}

#[inline]
pub fn is_discard(module: &Module, id: Id) -> bool {
    module.opcode(id).is(Marks::DEMOTES | Marks::TERMINATES)
}

#[derive(Default)]
pub struct Profile {
    pub discards: Ids,
    /// Of all its discards together.
    pub manner: Manner,
    /// Apart from discarding it only computes values, and it goes on to the next node.
    pub is_pure: bool,
    pub size: usize,
    pub weight: usize,
    /// For each of [`MANNERS`], why such a discard cannot move above it.
    pub obstacles: [Option<Obstacle>; 3],
    /// Of locals and outputs. Any other write is an obstacle.
    pub writes: SmallVec<[(Memory, Id); 1]>,
}

impl Profile {
    pub fn of(module: &Module, context: &Context, node: &Node) -> Self {
        let (mut profile, mut labels) =
            (Self { is_pure: true, weight: weight(module, node), ..Self::default() }, FxHashSet::default());
        node.construct().inspect(|it| it.for_each_label(&mut |label| _ = labels.insert(label)));
        node.for_each_inst(&mut |id| {
            profile.size += usize::from(!module.is_variable(id));
            if module.is_return(id) || module.target(id).is_some_and(|label| !labels.contains(&label)) {
                profile.is_pure = false;
                profile.object(Manner::all(), (id, "may leave first"));
            } else {
                profile.add(module, context, id);
            }
        });
        if !profile.discards.is_empty() && !is_harmless_anywhere(module, node) {
            profile.manner |= Manner::IS_GUARDED;
        }
        profile
    }

    /// Why a discard of this manner cannot move above the node.
    pub fn obstacle_to(&self, manner: Manner) -> Option<Obstacle> {
        MANNERS
            .iter()
            .zip(self.obstacles)
            .find_map(|(&own, obstacle)| obstacle.filter(|_| manner.contains(own)))
    }

    fn object(&mut self, stopped: Manner, obstacle: Obstacle) {
        for (slot, _) in self.obstacles.iter_mut().zip(MANNERS).filter(|it| stopped.contains(it.1)) {
            slot.get_or_insert(obstacle);
        }
    }

    fn add(&mut self, module: &Module, context: &Context, id: Id) {
        let (effects, manner) = (context.facts.effects(module, id), manner_of(module, id));
        if !manner.is_empty() && !module.is_opaque(id) {
            self.discards.push(id);
            self.manner |= manner;
            if manner.contains(Manner::TERMINATES) {
                self.object(Manner::IS_GUARDED, (id, "comes first, and may guard its condition"));
            }
            return;
        }
        let is_vote = matches!(module.collective(id), Some((Collective::QuadVote, _)));
        let is_unobserved = effects.has(Traits::UNOBSERVED);
        self.is_pure &=
            is_unobserved && effects.writes.is_empty() && effects.lanes < Lanes::Group && !is_vote;
        self.writes.extend((!effects.writes.is_empty()).then_some((effects.writes, id)));
        let asks_for_helper = module.opcode(id).is(Marks::SEES_HELPERS)
            || module
                .loaded_pointer(id)
                .is_some_and(|it| module.built_in(root_of(module, it)) == Some(BuiltIn::HelperInvocation));
        let (stopped, why) = match effects.lanes {
            _ if asks_for_helper => (Manner::DEMOTES, "would see the difference"),
            Lanes::Group => (Manner::all(), "involves other lanes"),
            _ if !is_unobserved || !(Memory::LOCAL | Memory::OUTPUT).contains(effects.writes) => {
                (Manner::all(), "has an effect that must happen")
            }
            Lanes::Derivative | Lanes::Quad => {
                (Manner::TERMINATES, "needs its neighbours; try --discard-to-demote")
            }
            Lanes::None => return,
        };
        self.object(stopped, (id, why));
    }
}

fn weight(module: &Module, node: &Node) -> usize {
    match node {
        Node::Debug(_) => 0,
        Node::Inst(id) if module.is_variable(*id) => 0,
        Node::Inst(id) if module.call(*id).is_some() => CALL_WEIGHT,
        Node::Inst(id) if module.opcode(*id).is(Marks::IMAGE_OPERANDS) => SAMPLE_WEIGHT,
        Node::Inst(id) if !module.is_plain(*id) => 1,
        Node::Inst(id) => cost::work(module, *id).max(1),
        Node::Construct(construct) => {
            let nodes = construct.regions.iter().flat_map(|region| &region.nodes);
            let once = construct.regions.len() + nodes.map(|it| weight(module, it)).sum::<usize>();
            (once * if construct.kind == Kind::Loop { ASSUMED_TRIPS } else { 1 }).min(MAX_WEIGHT)
        }
    }
}

/// Whether it does nothing but discard, on a condition that any lane may compute and branch on.
fn is_harmless_anywhere(module: &Module, node: &Node) -> bool {
    let Some(construct) = node.construct() else { return true };
    let only_discards = |node: &Node| node.inst().is_some_and(|id| is_discard(module, id));
    construct.only_arm(module).is_some_and(|arm| {
        let arm = &construct.regions[arm];
        arm.nodes.iter().all(|node| matches!(node, Node::Debug(_)) || only_discards(node))
            && !module.is_unreachable(arm.end)
    }) && is_defined(module, construct.condition(module), 0)
}
