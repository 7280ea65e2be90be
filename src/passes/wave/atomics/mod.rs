//! Lets one lane do an atomic for its whole subgroup, where all lanes have the same address.
//!
//! ```text
//! old = atomic_add(p, v)     =>     sum = reduce(v); if elect { first = atomic_add(p, sum) }
//!                                   old = broadcast_first(first) + exclusive_scan(v)
//! ```
//!
//! That is one of the orders that the lanes' own atomics could have had. It counts on the lanes meeting again
//! right after the `if`, as such code does when it is written by hand; the flag vouches for that.

mod hindrances;

use spirv::GroupOperation::{self, ExclusiveScan, Reduce};

use crate::analysis::{Divergence, Uses};
use crate::ir::{Editor, Function, Id, Kind, Node, Opcode, Pooling, Region, Type, View};
use crate::options::Pass;
use crate::passes::Context;
pub use hindrances::{Setting, has_work};

/// Returns whether anything has changed.
pub fn run(
    edit: &mut Editor,
    function: &mut Function,
    context: &Context,
    divergence: &Divergence,
    setting: Setting,
) -> bool {
    let (uses, body) = (&context.uses(edit, function), edit.body(function));
    let mut pooler =
        Pooler { edit, context, divergence, uses, setting, origin: Id::NONE, has_changed: false };
    pooler.region(body, false);
    pooler.has_changed
}

struct Pooler<'a> {
    edit: &'a mut Editor,
    context: &'a Context<'a>,
    divergence: &'a Divergence,
    uses: &'a Uses,
    setting: Setting,
    /// The atomic that is being replaced.
    origin: Id,
    has_changed: bool,
}

impl Pooler<'_> {
    fn region(&mut self, region: &mut Region, mut is_alone: bool) {
        for mut node in std::mem::take(&mut region.nodes) {
            match &mut node {
                Node::Inst(id) if self.atomic(*id, is_alone, &mut region.nodes) => continue,
                Node::Construct(construct) => {
                    let lone_arm = (construct.kind == Kind::If)
                        .then(|| {
                            hindrances::lone_arm(
                                self.edit,
                                self.divergence,
                                construct.condition(self.edit),
                                0,
                            )
                        })
                        .flatten();
                    for (position, inner) in construct.regions.iter_mut().enumerate() {
                        self.region(inner, is_alone || lone_arm == Some(position));
                    }
                    let leaves =
                        |arm: usize| self.edit.target(construct.regions[arm].end) != Some(construct.merge);
                    is_alone |= lone_arm.is_some_and(|arm| leaves(1 - arm));
                }
                _ => {}
            }
            region.nodes.push(node);
        }
    }

    /// Returns whether the instruction has been replaced by what is added to `out`.
    fn atomic(&mut self, id: Id, is_alone: bool, out: &mut Vec<Node>) -> bool {
        let Some(pooling) = self.edit.opcode(id).row().pooling else { return false };
        if let Some(why) = self.setting.hindrance(self.edit, self.divergence, id, is_alone) {
            self.context
                .declined(self.edit, Pass::SubgroupAtomics, id, |_| format!("left to each lane: {why}"));
            return false;
        }
        self.context.applied(self.edit, Pass::SubgroupAtomics, id, |_| "done once for each subgroup".into());
        (self.origin, self.has_changed) = (id, true);
        let mut nodes = Vec::new();
        let mut result = self.pool(pooling, &mut nodes);
        if self.setting.has_helpers {
            // A helper's atomics have no effect, so it must neither count nor be chosen.
            self.edit.require_demotion();
            let truth = self.edit.bool_type();
            let is_helper = self.apply(out, Opcode::IsHelperInvocationEXT, truth, &[]);
            let counts = self.apply(out, Opcode::LogicalNot, truth, &[is_helper]);
            result = self.when(out, counts, nodes, result);
        } else {
            out.append(&mut nodes);
        }
        result.inspect(|&value| self.edit.replace(id, value));
        true
    }

    /// Returns each lane's old value, if that is used.
    fn pool(&mut self, Pooling { reduction, atomic, step }: Pooling, out: &mut Vec<Node>) -> Option<Id> {
        let (ty, is_used) = (self.edit.type_of(self.origin), self.uses.count(self.origin) > 0);
        let mut operands = self.edit.owned_args(self.origin);
        let operand = operands.get(3).copied().unwrap_or_else(|| self.edit.splat(ty, 1));
        // Counting the lanes is cheaper than adding up a constant.
        let ballot =
            (reduction == Opcode::GroupNonUniformIAdd && self.edit.is_constant(operand)).then(|| {
                let (word, yes) = (self.edit.u32_type(), self.edit.bool_constant(true));
                let mask = self.edit.vector_type(word, 4);
                self.collective(out, (Opcode::GroupNonUniformBallot, None), mask, &[yes])
            });
        let mut gather = |operation| match ballot {
            Some(ballot) => {
                let word = self.edit.u32_type();
                let count = self.collective(
                    out,
                    (Opcode::GroupNonUniformBallotBitCount, Some(operation)),
                    word,
                    &[ballot],
                );
                let count = if ty == word { count } else { self.apply(out, Opcode::Bitcast, ty, &[count]) };
                self.apply(out, Opcode::IMul, ty, &[count, operand])
            }
            None => self.collective(out, (reduction, Some(operation)), ty, &[operand]),
        };
        let (total, before) = (gather(Reduce), is_used.then(|| gather(ExclusiveScan)));
        operands.truncate(3);
        operands.push(total);
        let (truth, mut nodes) = (self.edit.bool_type(), Vec::new());
        let is_chosen = self.collective(out, (Opcode::GroupNonUniformElect, None), truth, &[]);
        let old = self.apply(&mut nodes, atomic, ty, &operands);
        let old = self.when(out, is_chosen, nodes, is_used.then_some(old))?;
        let first = self.collective(out, (Opcode::GroupNonUniformBroadcastFirst, None), ty, &[old]);
        Some(self.apply(out, step, ty, &[first, before?]))
    }

    fn when(
        &mut self,
        out: &mut Vec<Node>,
        condition: Id,
        nodes: Vec<Node>,
        value: Option<Id>,
    ) -> Option<Id> {
        let result = value.map(|it| [it, self.edit.splat(self.edit.type_of(it), 0)]);
        let construct = self.edit.when(self.origin, condition, nodes, result.as_slice());
        let merged = self.edit.params(construct.merge).first().copied();
        out.push(construct.into());
        merged
    }

    fn apply(&mut self, out: &mut Vec<Node>, opcode: Opcode, ty: Type, operands: &[Id]) -> Id {
        self.edit.append(out, self.origin, View::Apply { opcode, ty, operands })
    }

    fn collective(
        &mut self,
        out: &mut Vec<Node>,
        kind: (Opcode, Option<GroupOperation>),
        ty: Type,
        operands: &[Id],
    ) -> Id {
        let id = self.edit.add_collective(self.origin, kind, ty, operands);
        out.push(Node::Inst(id));
        id
    }
}
