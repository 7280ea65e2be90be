//! Moves loop-invariant instructions in front of their loop.
//!
//! ```text
//! loop { if done { break }; use(a * b) }     =>     t = a * b; loop { if done { break }; use(t) }
//! ```
//!
//! A loop may leave before it reaches an instruction, so that must be harmless to run early. Code
//! under a condition stays there, and nothing that depends on other lanes moves.

use rustc_hash::FxHashMap;

use super::Context;
use crate::ir::{Construct, Flags, Function, Id, IdMap, Kind, Memory, Module, Node, Region, Traits};
use crate::options::Pass;

pub fn run(module: &mut Module, function: &mut Function, context: &Context) {
    let mut hoister =
        Hoister { module, context, depths: IdMap::default(), loop_writes: FxHashMap::default() };
    hoister.region(&mut function.body, 0);
}

struct Hoister<'a> {
    module: &'a Module,
    context: &'a Context<'a>,
    /// How many loops enclose each value. One from an earlier loop may seem to vary, which is safe.
    depths: IdMap<u32>,
    loop_writes: FxHashMap<Id, Memory>,
}

impl Hoister<'_> {
    fn region(&mut self, region: &mut Region, depth: u32) {
        self.module.args(region.label).iter().for_each(|&param| self.depths[param] = depth);
        let mut insertions = Vec::new();
        for (position, node) in region.nodes.iter_mut().enumerate() {
            match node {
                Node::Inst(id) if depth > 0 => self.depths[*id] = depth,
                Node::Inst(_) => {}
                Node::Construct(construct) => {
                    let is_loop = construct.kind == Kind::Loop;
                    construct
                        .regions
                        .iter_mut()
                        .for_each(|inner| self.region(inner, depth + u32::from(is_loop)));
                    self.module.args(construct.merge).iter().for_each(|&param| self.depths[param] = depth);
                    if is_loop {
                        insertions.push((position, self.take_invariants(construct, depth)));
                    }
                }
            }
        }
        if insertions.iter().any(|(_, hoisted)| !hoisted.is_empty()) {
            let mut insertions = insertions.into_iter().peekable();
            for (position, node) in std::mem::take(&mut region.nodes).into_iter().enumerate() {
                region
                    .nodes
                    .extend(insertions.next_if(|it| it.0 == position).into_iter().flat_map(|it| it.1));
                region.nodes.push(node);
            }
        }
    }

    fn take_invariants(&mut self, construct: &mut Construct, depth: u32) -> Vec<Node> {
        let (module, facts) = (self.module, &self.context.facts);
        let writes = facts.loop_writes(module, construct, &mut self.loop_writes);
        let mut hoisted = Vec::new();
        for (position, region) in construct.regions.iter_mut().enumerate() {
            let mut is_certain = position == 0;
            hoisted.extend(region.nodes.extract_if(.., |node| {
                let Node::Inst(id) = *node else {
                    is_certain = false;
                    return false;
                };
                let has_invariant_operands = module.args(id).iter().all(|&arg| self.depths[arg] <= depth);
                if !has_invariant_operands && !is_certain {
                    return false;
                }
                let effects = facts.effects(module, id);
                is_certain &= effects.has(Traits::DELETE) || effects.has(Traits::ONLY_WRITES);
                let may_move = has_invariant_operands
                    && !effects.reads.intersects(writes)
                    && !module[id].is(Flags::DEBUG)
                    && !module.is_rebuilt_handle(id)
                    && (is_certain && effects.has(Traits::MERGE) || facts.may_speculate(module, id));
                if may_move {
                    self.context.count(Pass::HoistInvariants);
                    self.depths[id] = depth;
                }
                may_move
            }));
        }
        hoisted
    }
}
