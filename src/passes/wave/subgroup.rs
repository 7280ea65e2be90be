//! Folds subgroup operations on uniform values, and merges those that the same lanes run.
//!
//! ```text
//! a = ballot(p); if uniform { b = ballot(p) }; m = min(u)     =>     a = ballot(p); b = a; m = u
//! ```
//!
//! A *token* stands for a set of lanes. It changes wherever lanes may split, leave or rejoin, and two
//! operations are twins only under one token.

use crate::analysis::{Divergence, Quantity, Twins, Varies};
use crate::ir::known::{Mode, combines_own_value};
use crate::ir::{
    Collective, Construct, Dominance, Editor, Function, Id, IdMap, Kind, Lanes, Module, Node, Nodes, Number,
    Region, Traits,
};
use crate::options::Pass;
use crate::passes::{Context, Prospect};

#[inline]
fn is_subgroup_operation(module: &Module, id: Id) -> bool {
    module.collective(id).is_some() && !module.is_opaque(id)
}

/// Whether an arm starts with a subgroup operation among instructions that do nothing else. Marking
/// any other branch as uniform would cost a round of passes and gain nothing.
fn might_flatten(module: &Module, construct: &Construct) -> bool {
    let may_be_idle =
        |&id: &Id| module.call(id).is_some() || module.opcode(id).row().effects.has(Traits::DELETE);
    let starts_with_one = |arm: &Region| {
        arm.nodes
            .code()
            .map_while(Node::inst)
            .take_while(may_be_idle)
            .any(|id| is_subgroup_operation(module, id))
    };
    construct.regions.iter().any(starts_with_one)
        && construct.regions.iter().all(|arm| arm.constructs().count() <= 1)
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
    function.body().any_inst(|id| is_subgroup_operation(module, id))
}

/// Also marks the uniform branches around subgroup operations.
pub fn run(
    edit: &mut Editor,
    function: &mut Function,
    context: &Context,
    divergence: &Divergence,
) -> Prospect {
    let body = edit.body(function);
    let mut walker = Walker {
        rejoins_maximally: edit.demands.reconverges_maximally,
        edit,
        context,
        divergence,
        dominance: Dominance::default(),
        table: Twins::default(),
        levels: IdMap::default(),
        token: 0,
        tokens: 0,
        prospect: Prospect::Nothing,
    };
    walker.region(body, 0);
    walker.prospect
}

struct Walker<'a> {
    edit: &'a mut Editor,
    context: &'a Context<'a>,
    divergence: &'a Divergence,
    rejoins_maximally: bool,
    dominance: Dominance,
    table: Twins<u32>,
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
            _ => true,
        });
        let target = self.edit.target(region.end);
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
            && might_flatten(self.edit, construct)
            && !construct.is_uniform(self.edit)
        {
            self.edit.mark_uniform(construct);
            self.prospect.raise(Prospect::Good);
        }
        passage
    }

    /// Returns whether the instruction stays.
    fn inst(&mut self, id: Id, passage: &mut Passage) -> bool {
        if !is_subgroup_operation(self.edit, id) {
            let effects = self.context.facts.effects(self.edit, id);
            // A barrier may rejoin lanes that nothing else had to, and a callee may leave them split.
            let is_barrier = effects.lanes == Lanes::Group && !effects.writes.is_empty();
            let is_call = self.edit.call(id).is_some();
            if effects.has(Traits::CHANGES_LANES) || (is_barrier || is_call) && !self.rejoins_maximally {
                passage.is_disturbed = true;
                self.new_token();
            }
            return true;
        }
        self.edit.refresh(id);
        let folded = self.fold(id).map(|value| {
            (value, if self.edit.is_constant(value) { Prospect::Good } else { Prospect::Slight })
        });
        let Some((value, prospect)) = folded.or_else(|| Some((self.merge(id)?, Prospect::Good))) else {
            passage.has_operations = true;
            return true;
        };
        self.prospect.raise(prospect);
        self.edit.replace(id, value);
        false
    }

    fn fold(&mut self, id: Id) -> Option<Id> {
        use Collective::*;
        let (collective, &[operand, ..]) = self.edit.collective(id)? else { return None };
        let is_vote = collective == Agreement;
        let yields_operand = match collective {
            Pick | Exchange | Vote => true,
            Combine { is_idempotent } => {
                is_idempotent && self.edit.group_operation(id).is_some_and(combines_own_value)
            }
            Agreement | QuadVote | Ballot | ReadBallot | CountBallot | Own => false,
        };
        if !self.context.runs(Pass::FoldSubgroup)
            || self.divergence.varies(Quantity::Operand(id)).contains(Varies::SUBGROUP)
        {
            return None;
        }
        let ty = if is_vote { self.edit.bool_type() } else { self.edit.type_of(operand) };
        if self.edit.type_of(id) != ty {
            return None;
        }
        let may_be_nan =
            self.edit.numeric_of(operand).is_none_or(|(scalar, _)| scalar.number == Number::Float);
        // In that mode a quad operation is what makes helper lanes exist.
        let is_needed = !self.context.facts.effects(self.edit, id).has(Traits::DELETE);
        if is_needed || !yields_operand && (!is_vote || may_be_nan) {
            self.context.declined(self.edit, Pass::FoldSubgroup, id, |_| {
                "not folded: its operand is uniform, but its result depends on which lanes are active".into()
            });
            return None;
        }
        self.context
            .applied(self.edit, Pass::FoldSubgroup, id, |_| "folded, since its operand is uniform".into());
        Some(if is_vote { self.edit.bool_constant(true) } else { operand })
    }

    fn merge(&mut self, id: Id) -> Option<Id> {
        if !self.context.runs(Pass::SubgroupCse) {
            return None;
        }
        let (dominance, token) = (&self.dominance, self.token);
        let mut has_distant_twin = false;
        let twin = self.table.find_or_insert(self.edit, id, (dominance.here(), token), |point, own| {
            has_distant_twin = dominance.dominates(point);
            has_distant_twin && own == token
        });
        match twin {
            Some(twin) => self.context.applied(self.edit, Pass::SubgroupCse, id, |it| {
                format!("replaced by {}, which the same lanes run", it.describe(twin))
            }),
            None if has_distant_twin => self.context.declined(self.edit, Pass::SubgroupCse, id, |_| {
                "not merged with an equal one before it: other lanes may run that".into()
            }),
            None => {}
        }
        twin
    }
}
