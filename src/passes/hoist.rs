//! Moves loop-invariant instructions in front of their loop.
//!
//! ```text
//! loop { if done { break }; use(a * b) }     =>     t = a * b; loop { if done { break }; use(t) }
//! ```
//!
//! A loop may leave before it reaches an instruction, so that must be harmless to run early. Code
//! under a condition stays there, and nothing that depends on other lanes moves. A value that moves
//! holds its registers throughout the loop, so it must save enough work or free as many.

use rustc_hash::FxHashMap;

use super::{Context, Prospect, cost};
use crate::analysis::Uses;
use crate::ir::{Construct, Editor, Function, Id, IdMap, Kind, Memory, Module, Node, Nodes, Region, Traits};
use crate::options::Pass;

/// How many operations each trip must save for one more register.
const WORK_PER_REGISTER: usize = 3;

pub fn run(edit: &mut Editor, function: &mut Function, context: &Context) -> Prospect {
    let (uses, depths) = (&context.uses(edit, function), IdMap::new(edit.extent_for(function)));
    let (body, loop_writes) = (edit.body(function), FxHashMap::default());
    let mut hoister =
        Hoister { module: edit, context, uses, depths, loop_writes, prospect: Prospect::Nothing };
    hoister.region(body, 0);
    hoister.prospect
}

struct Hoister<'a> {
    module: &'a Module,
    context: &'a Context<'a>,
    uses: &'a Uses,
    /// How many loops enclose each value. One from an earlier loop may seem to vary, which is safe.
    depths: IdMap<u32>,
    loop_writes: FxHashMap<Id, Memory>,
    prospect: Prospect,
}

/// What moving an instruction would gain, together with the operands that must move with it.
#[derive(Clone, Copy, Default)]
struct Gain {
    work: usize,
    /// The registers of values from before the loop that nothing else uses.
    freed: usize,
    is_needed: bool,
}

impl Hoister<'_> {
    fn region(&mut self, region: &mut Region, depth: u32) {
        self.module.params(region.label).iter().for_each(|&param| self.depths[param] = depth);
        let mut insertions = Vec::new();
        for (position, node) in region.nodes.iter_mut().enumerate() {
            match node {
                Node::Inst(id) if depth > 0 => self.depths[*id] = depth,
                Node::Construct(construct) => {
                    let is_loop = construct.kind == Kind::Loop;
                    construct
                        .regions
                        .iter_mut()
                        .for_each(|inner| self.region(inner, depth + u32::from(is_loop)));
                    self.module.params(construct.merge).iter().for_each(|&param| self.depths[param] = depth);
                    if is_loop {
                        insertions.extend(
                            self.take_invariants(construct, depth).into_iter().map(|id| (position, id)),
                        );
                    }
                }
                _ => {}
            }
        }
        region.insert_all(insertions);
    }

    fn take_invariants(&mut self, construct: &mut Construct, depth: u32) -> Vec<Id> {
        let (module, invariants) = (self.module, self.find_invariants(construct, depth));
        let mut gains = self.weigh(&invariants);
        for &id in invariants.iter().rev() {
            let Gain { work, freed, is_needed } = gains[&id];
            let added = cost::registers(module, id).saturating_sub(freed);
            // Such a value would keep even a loop that does nothing else.
            let outlives_loop = self.uses.outlives(id, construct.continuing().end);
            if is_needed || outlives_loop || cost::work(module, id) > 0 && work >= added * WORK_PER_REGISTER {
                self.context.count(Pass::HoistInvariants);
                self.prospect.raise(if outlives_loop { Prospect::Slight } else { Prospect::Nothing });
                module
                    .args(id)
                    .iter()
                    .for_each(|arg| _ = gains.entry(*arg).and_modify(|it| it.is_needed = true));
            } else {
                self.depths[id] = depth + 1;
            }
        }
        let has_moved = |node: &mut Node| node.inst().is_some_and(|id| self.depths[id] == depth);
        let moved = construct.regions.iter_mut().flat_map(|region| region.nodes.extract_if(.., has_moved));
        moved.filter_map(|node| node.inst()).collect()
    }

    /// The instructions that may move, in order. Each gets the depth that it would then have.
    fn find_invariants(&mut self, construct: &Construct, depth: u32) -> Vec<Id> {
        let (module, facts, mut invariants) = (self.module, &self.context.facts, Vec::new());
        for (position, region) in construct.regions.iter().enumerate() {
            let mut is_certain = position == 0;
            for node in region.nodes.code() {
                let Node::Inst(id) = *node else {
                    is_certain = false;
                    continue;
                };
                let is_invariant = module.args(id).iter().all(|&arg| self.depths[arg] <= depth);
                if !is_invariant && !is_certain {
                    continue;
                }
                let effects = facts.effects(module, id);
                is_certain &= effects.has(Traits::DELETE) || effects.has(Traits::ONLY_WRITES);
                if is_invariant
                    && !module.is_rebuilt_handle(id)
                    && (is_certain && effects.has(Traits::MERGE) || facts.may_speculate(module, id))
                    && (effects.reads.is_empty()
                        || !effects.reads.intersects(facts.loop_writes(
                            module,
                            construct,
                            &mut self.loop_writes,
                        )))
                {
                    self.depths[id] = depth;
                    invariants.push(id);
                }
            }
        }
        invariants
    }

    fn weigh(&self, invariants: &[Id]) -> FxHashMap<Id, Gain> {
        let mut gains = FxHashMap::<Id, Gain>::default();
        for &id in invariants {
            let (args, mut gain) =
                (self.module.args(id), Gain { work: cost::work(self.module, id), ..Gain::default() });
            for &arg in args.chunk_by(Id::eq).map(|run| &run[0]).filter(|&&arg| self.uses.count(arg) == 1) {
                let outside = Gain { freed: cost::registers(self.module, arg), ..Gain::default() };
                let Gain { work, freed, .. } = gains.get(&arg).copied().unwrap_or(outside);
                (gain.work, gain.freed) = (gain.work + work, gain.freed + freed);
            }
            gains.insert(id, gain);
        }
        gains
    }
}
