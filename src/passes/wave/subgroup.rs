//! Folds subgroup operations on uniform values, and merges those that the same lanes run.
//!
//! ```text
//! a = ballot(p); if uniform { b = ballot(p) }; m = min(u)     =>     a = ballot(p); b = a; m = u
//! ```
//!
//! A *token* stands for a set of lanes. It changes wherever lanes may split, leave or rejoin, and two
//! operations are twins only under one token.

use spirv::Op;

use crate::analysis::{Divergence, Fact, Varies, is_idempotent, subject_position};
use crate::ir::known::{Mode, combines_own_value};
use crate::ir::{
    Construct, Dominance, Effects, Flags, Function, Id, IdMap, Kind, Lanes, Module, Node, Number, Region,
    Traits,
};
use crate::options::Pass;
use crate::passes::values::Table;
use crate::passes::{Context, Prospect};

#[inline]
fn is_subgroup_operation(module: &Module, id: Id) -> bool {
    let effects = Effects::of(&module[id]);
    effects.lanes > Lanes::Derivative && effects.has(Traits::DELETE) && !module[id].is(Flags::PINNED)
}

/// Whether an arm starts with a subgroup operation among instructions that do nothing else. Marking
/// any other branch as uniform would cost a round of passes and gain nothing.
fn might_flatten(module: &Module, construct: &Construct) -> bool {
    construct.regions.iter().any(|arm| {
        let insts = arm.nodes.iter().filter(|node| !node.is_debug(module)).map_while(Node::inst);
        insts
            .take_while(|&id| {
                module[id].op == Op::FunctionCall || Effects::of(&module[id]).has(Traits::DELETE)
            })
            .any(|id| is_subgroup_operation(module, id))
    }) && construct.regions.iter().all(|arm| arm.constructs().count() <= 1)
}

/// Each operation needs one of these capabilities. Most modules have none, and so need no search.
#[rustfmt::skip]
pub fn may_have_work(module: &Module) -> bool {
    use spirv::Capability::*;
    !module.has_mode(Mode::Unmodelled) && module.capabilities.iter().any(|it| {
        (GroupNonUniform..=GroupNonUniformQuad).contains(it)
            || matches!(it, GroupNonUniformPartitionedEXT | GroupNonUniformRotateKHR | QuadControlKHR
                | SubgroupBallotKHR | SubgroupVoteKHR | DemoteToHelperInvocation)
    })
}

pub fn has_work(module: &Module, function: &Function) -> bool {
    let mut found = false;
    function.body.for_each_inst(&mut |id| found |= is_subgroup_operation(module, id));
    found
}

/// Also marks the uniform branches around subgroup operations.
pub fn run(
    module: &mut Module,
    function: &mut Function,
    context: &Context,
    divergence: &Divergence,
) -> Prospect {
    let mut walker = Walker {
        rejoins_maximally: module.demands.reconverges_maximally,
        module,
        context,
        divergence,
        dominance: Dominance::default(),
        table: Table::default(),
        levels: IdMap::default(),
        token: 0,
        tokens: 0,
        prospect: Prospect::Nothing,
    };
    walker.region(&mut function.body, 0);
    let prospect = walker.prospect;
    module.resolve_all(&function.body);
    prospect
}

struct Walker<'a> {
    module: &'a mut Module,
    context: &'a Context<'a>,
    divergence: &'a Divergence,
    rejoins_maximally: bool,
    dominance: Dominance,
    table: Table<u32>,
    /// How many constructs enclose each label's own.
    levels: IdMap<u32>,
    token: u32,
    tokens: u32,
    prospect: Prospect,
}

/// What some code does to the set of lanes.
#[derive(Clone, Copy)]
struct Passage {
    may_split: bool,
    /// Lanes stop or are regrouped.
    is_disturbed: bool,
    /// The level of the outermost label that it jumps to.
    reach: u32,
    has_operations: bool,
}

impl Passage {
    const CALM: Self = Self { may_split: false, is_disturbed: false, reach: u32::MAX, has_operations: false };

    fn and(self, other: Self) -> Self {
        Self {
            may_split: self.may_split | other.may_split,
            is_disturbed: self.is_disturbed | other.is_disturbed,
            reach: self.reach.min(other.reach),
            has_operations: self.has_operations | other.has_operations,
        }
    }
}

impl Walker<'_> {
    fn new_token(&mut self) {
        self.tokens += 1;
        self.token = self.tokens;
    }

    fn region(&mut self, region: &mut Region, depth: u32) -> Passage {
        let mut passage = Passage::CALM;
        region.nodes.retain_mut(|node| match node {
            Node::Inst(id) => self.inst(*id, &mut passage),
            Node::Construct(construct) => {
                passage = passage.and(self.construct(construct, depth + 1));
                true
            }
        });
        let target = self.module.target(region.end);
        target.inspect(|&label| self.dominance.jump(label));
        passage.and(Passage { reach: target.map_or(0, |label| self.levels[label]), ..Passage::CALM })
    }

    fn construct(&mut self, construct: &mut Construct, level: u32) -> Passage {
        construct.labels().for_each(|label| self.levels[label] = level);
        let is_uniform = construct.kind == Kind::Block || self.divergence.is_uniform(construct.head);
        let (before, head) = (self.token, self.dominance.here());
        let mut passage = Passage { may_split: !is_uniform, ..Passage::CALM };
        construct
            .regions
            .iter()
            .filter(|region| region.entry.is_some())
            .for_each(|region| self.dominance.jump(region.label));
        for region in &mut construct.regions {
            self.token = before;
            // A case may be fallen into, after whatever the one before did.
            if !is_uniform
                || construct.kind == Kind::Loop
                || construct.kind == Kind::Switch && (passage.may_split || passage.is_disturbed)
            {
                self.new_token();
            }
            self.dominance.arrive(region.label, head);
            passage = passage.and(self.region(region, level));
        }
        self.dominance.arrive(construct.merge, head);
        self.token = before;
        let all_rejoin = !passage.may_split || self.rejoins_maximally && passage.reach >= level;
        if passage.is_disturbed || !all_rejoin {
            self.new_token();
        }
        if construct.kind == Kind::If
            && is_uniform
            && passage.has_operations
            && might_flatten(self.module, construct)
            && !self.module[construct.head].is(Flags::UNIFORM)
        {
            self.module[construct.head].flags |= Flags::UNIFORM;
            self.prospect.raise(Prospect::Good);
        }
        passage
    }

    /// Returns whether the instruction stays.
    fn inst(&mut self, id: Id, passage: &mut Passage) -> bool {
        if !is_subgroup_operation(self.module, id) {
            let effects = self.context.facts.effects(self.module, id);
            // A barrier may rejoin lanes that nothing else had to, and a callee may leave them split.
            let is_barrier = effects.lanes == Lanes::Group && !effects.writes.is_empty();
            let is_call = self.module[id].op == Op::FunctionCall;
            if effects.has(Traits::CHANGES_LANES) || (is_barrier || is_call) && !self.rejoins_maximally {
                passage.is_disturbed = true;
                self.new_token();
            }
            return true;
        }
        self.module.resolve_args(id);
        let folded = self.fold(id).map(|value| {
            (value, if self.module.is_constant(value) { Prospect::Good } else { Prospect::Slight })
        });
        let Some((value, prospect)) = folded.or_else(|| Some((self.merge(id)?, Prospect::Good))) else {
            passage.has_operations = true;
            return true;
        };
        self.prospect.raise(prospect);
        self.module.replace(id, value);
        false
    }

    fn fold(&mut self, id: Id) -> Option<Id> {
        use Op::*;
        let op = self.module[id].op;
        let &operand = self.module.args(id).get(subject_position(op))?;
        let includes_own =
            self.module.literals(id).first().is_some_and(|&operation| combines_own_value(operation));
        let is_vote = matches!(op, GroupNonUniformAllEqual | SubgroupAllEqualKHR);
        let yields_operand = is_idempotent(op) && includes_own
            || matches!(
                op,
                GroupNonUniformAll
                    | GroupNonUniformAny
                    | GroupNonUniformBroadcast
                    | GroupNonUniformBroadcastFirst
                    | GroupNonUniformShuffle
                    | GroupNonUniformShuffleXor
                    | GroupNonUniformShuffleUp
                    | GroupNonUniformShuffleDown
                    | GroupNonUniformRotateKHR
                    | GroupNonUniformQuadBroadcast
                    | GroupNonUniformQuadSwap
                    | SubgroupAllKHR
                    | SubgroupAnyKHR
                    | SubgroupFirstInvocationKHR
                    | SubgroupReadInvocationKHR
            );
        if !self.context.runs(Pass::FoldSubgroup)
            || self.divergence.varies(Fact::Operand(id)).contains(Varies::SUBGROUP)
        {
            return None;
        }
        let ty = if is_vote { self.module.bool_type() } else { self.module[operand].ty };
        if self.module[id].ty != ty {
            return None;
        }
        let may_be_nan =
            self.module.numeric_of(operand).is_none_or(|(scalar, _)| scalar.number == Number::Float);
        // In that mode a quad operation is what makes helper lanes exist.
        let is_needed = !self.context.facts.effects(self.module, id).has(Traits::DELETE);
        if is_needed || !yields_operand && (!is_vote || may_be_nan) {
            self.context.declined(self.module, Pass::FoldSubgroup, id, |_| {
                "not folded: its operand is uniform, but its result depends on which lanes are active".into()
            });
            return None;
        }
        self.context
            .applied(self.module, Pass::FoldSubgroup, id, |_| "folded, since its operand is uniform".into());
        Some(if is_vote { self.module.bool_constant(true) } else { operand })
    }

    fn merge(&mut self, id: Id) -> Option<Id> {
        if !self.context.runs(Pass::SubgroupCse) {
            return None;
        }
        let (dominance, token) = (&self.dominance, self.token);
        let mut has_distant_twin = false;
        let twin = self.table.find_or_insert(self.module, id, (dominance.here(), token), |point, own| {
            has_distant_twin = dominance.dominates(point);
            has_distant_twin && own == token
        });
        match twin {
            Some(twin) => self.context.applied(self.module, Pass::SubgroupCse, id, |it| {
                format!("replaced by {}, which the same lanes run", it.describe(twin))
            }),
            None if has_distant_twin => self.context.declined(self.module, Pass::SubgroupCse, id, |_| {
                "not merged with an equal one before it: other lanes may run that".into()
            }),
            None => {}
        }
        twin
    }
}
