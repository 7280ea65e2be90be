//! Finds what a kill may be keeping its lanes from: whatever is not known to be harmless for a lane
//! that holds any values at all, with any descriptor unbound and any buffer too short.

use rustc_hash::FxHashMap;
use spirv::{BuiltIn, StorageClass};

use super::killing_arm;
use crate::analysis::{is_in_bounds, root_of};
use crate::ir::{Construct, Id, Kind, Marks, Module, Node, Opcode, Region, Traits, View};
use crate::passes::{Context, unroll};

/// How long a chain of instructions to a condition is followed.
const MAX_DEPTH: usize = 6;

/// For each conditional kill, the nearest later instruction that a demoted lane must not run, or
/// [`Id::NONE`].
pub fn find(module: &Module, context: &Context, body: &Region) -> FxHashMap<Id, Id> {
    let walk = |keeps_quads_whole| {
        let mut finder =
            Finder { module, context, keeps_quads_whole, hazard: Id::NONE, hazards: FxHashMap::default() };
        finder.region(body, Place::default());
        finder.hazards
    };
    let hazards = walk(true);
    let mut may_lose_lanes = false;
    body.for_each_inst(&mut |id| {
        may_lose_lanes |= match hazards.get(&id) {
            Some(hazard) => hazard.is_some(),
            None if id == body.end || module.opcode(id) == Opcode::DemoteToHelperInvocation => false,
            None => module.is_return(id) || context.facts.effects(module, id).has(Traits::CHANGES_LANES),
        }
    });
    if may_lose_lanes { walk(false) } else { hazards }
}

#[derive(Clone, Copy, Default)]
struct Place {
    is_nested: bool,
    /// The head of the innermost loop.
    in_loop: Id,
    /// The head of the branch that counts that loop's trips.
    trip_test: Id,
}

/// Walks backwards, so that it knows what follows each kill.
struct Finder<'a> {
    module: &'a Module,
    context: &'a Context<'a>,
    /// No lane stops early once the kills are demotes, so a derivative outside all branches is defined.
    keeps_quads_whole: bool,
    hazard: Id,
    hazards: FxHashMap<Id, Id>,
}

impl Finder<'_> {
    fn region(&mut self, region: &Region, place: Place) {
        let is_plain = matches!(self.module.view(region.end), View::Jump { .. } | View::Return { .. });
        if !is_plain && !self.module.opcode(region.end).is(Marks::TERMINATES) {
            self.hazard = region.end;
        }
        for node in region.nodes.iter().rev() {
            match node {
                Node::Inst(id) if !self.is_harmless(*id, place) => self.hazard = *id,
                Node::Construct(construct) => self.construct(construct, place),
                _ => {}
            }
        }
    }

    fn construct(&mut self, construct: &Construct, place: Place) {
        let (module, head) = (self.module, construct.head);
        if let Some(arm) = killing_arm(module, construct) {
            self.hazards.insert(construct.regions[arm].end, self.hazard.get().unwrap_or(place.in_loop));
        }
        let mut inside = Place { is_nested: true, ..place };
        let is_harmless = match construct.kind {
            Kind::Block => true,
            Kind::If | Kind::Switch => {
                head == place.trip_test || is_defined(module, construct.condition(module), 0)
            }
            Kind::Loop => {
                let test = unroll::fixed_trip_test(module, construct);
                (inside.in_loop, inside.trip_test) = (head, test.unwrap_or_default());
                test.is_some()
            }
        };
        construct.regions.iter().rev().for_each(|inner| self.region(inner, inside));
        if !is_harmless {
            self.hazard = head;
        }
    }

    /// Whether a helper lane may run the instruction with any operands, and unseen by other lanes.
    fn is_harmless(&self, id: Id, place: Place) -> bool {
        let (module, facts, opcode) = (self.module, &self.context.facts, self.module.opcode(id));
        let is_own_memory = |pointer| {
            use StorageClass::*;
            matches!(module.storage_class(pointer), Some(Function | Private | Output))
                && is_in_bounds(module, pointer)
        };
        let is_always_defined = match module.view(id) {
            View::Load { pointer } | View::Store { pointer, .. } => is_own_memory(pointer),
            _ => {
                opcode.is(Marks::IDLE)
                    || opcode.is(Marks::SLOPE) && self.keeps_quads_whole && !place.is_nested
            }
        };
        opcode == Opcode::DemoteToHelperInvocation
            || is_always_defined && facts.effects(module, id).has(Traits::UNOBSERVED)
            || facts.may_speculate(module, id)
    }
}

/// Whether a value is neither poison nor undefined in any lane, so that any may branch on it.
///
/// A varying or a push constant may never have been written, and float arithmetic may be poison
/// where it would give an infinity or a NaN.
pub fn is_defined(module: &Module, value: Id, depth: usize) -> bool {
    match module.view(value) {
        _ if module.is_global(value) => module.is_specializable(value) || module.components(value).is_some(),
        _ if depth == MAX_DEPTH || module.promises_no_wrap(value) => false,
        View::Opaque => false,
        View::Load { pointer } => {
            matches!(
                module.built_in(root_of(module, pointer)),
                Some(BuiltIn::FrontFacing | BuiltIn::FragCoord)
            ) && is_in_bounds(module, pointer)
        }
        _ => {
            module.opcode(value).is(Marks::TOTAL)
                && module.args(value).iter().all(|&arg| is_defined(module, arg, depth + 1))
        }
    }
}
