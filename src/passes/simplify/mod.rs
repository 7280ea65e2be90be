//! One walk in program order that folds, applies rules, numbers values, forwards memory and tidies
//! control flow. Each of these feeds the others at once, so one walk does what many passes would.
//!
//! The walk never moves an instruction to where other lanes would run it.

mod blocks;
mod branches;
mod flatten;
mod lower;
mod memory;
mod params;
mod stores;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use super::rules::{self, Rewrite};
use super::{Context, Prospect, fold, values};
use crate::analysis::descriptor_index;
use crate::ir::{
    Dominance, Flags, Function, Id, IdLists, IdMap, Ids, Inst, Lanes, Memory, Module, Node, Point, Region,
    Traits,
};
use crate::options::Pass;

/// How many rules may rewrite one instruction in one walk.
const MAX_REWRITES: usize = 8;

pub fn run(module: &mut Module, function: &mut Function, context: &Context) -> Prospect {
    let extent = module.extent_for(function);
    let mut simplifier = Simplifier {
        has_non_uniform: module.has_capability(spirv::Capability::ShaderNonUniform),
        module,
        context,
        dominance: Dominance::default(),
        defined_at: IdMap::new(extent),
        values: values::Table::with_capacity(function.size_hint / 2),
        derivatives: values::Table::default(),
        history: memory::History::new(extent),
        loop_writes: FxHashMap::default(),
        arms: FxHashMap::default(),
        jumps: IdLists::new(extent),
        nearness: IdMap::new(extent),
        depth: 0,
        scope: Point::default(),
        closed_scopes: FxHashSet::default(),
        out: Vec::new(),
        prospect: Prospect::Nothing,
        has_stale_uses: false,
    };
    simplifier.region(&mut function.body, Id::NONE);
    let Simplifier { prospect, has_stale_uses, .. } = simplifier;
    if has_stale_uses {
        module.resolve_all(&function.body);
    }
    prospect
}

struct Simplifier<'a> {
    module: &'a mut Module,
    context: &'a Context<'a>,
    dominance: Dominance,
    defined_at: IdMap<Point>,
    values: values::Table<memory::Time>,
    derivatives: values::Table<Point>,
    history: memory::History,
    loop_writes: FxHashMap<Id, Memory>,
    /// For a condition, the start of the last arms that it chose by being true and by being false.
    arms: FxHashMap<Id, [Option<Point>; 2]>,
    /// The reachable jumps to each label, and some that have since been removed or redirected.
    jumps: IdLists,
    /// Higher for a label whose construct is nested more deeply.
    nearness: IdMap<u32>,
    depth: u32,
    /// Where the innermost loop or case around the current place starts, and where those that have ended did.
    scope: Point,
    closed_scopes: FxHashSet<Point>,
    /// The nodes of the region being rewritten.
    out: Vec<Node>,
    has_non_uniform: bool,
    prospect: Prospect,
    /// A value was replaced after the walk had passed some of its uses.
    has_stale_uses: bool,
}

impl Simplifier<'_> {
    /// `merge` is where the region goes if it ends without leaving its construct early.
    fn region(&mut self, region: &mut Region, merge: Id) {
        let outer_nodes = std::mem::replace(&mut self.out, Vec::with_capacity(region.nodes.len()));
        let outer_start = self.history.enter_region();
        let mut early_end = None;
        for node in std::mem::take(&mut region.nodes) {
            match node {
                Node::Inst(id) => self.inst(id),
                Node::Construct(construct) => early_end = self.construct(construct),
            }
            if early_end.is_some() {
                break;
            }
        }
        match early_end {
            Some(end) => region.end = end,
            None => self.end(region.end),
        }
        self.history.leave_region(outer_start, self.module.target(region.end) != Some(merge));
        region.nodes = std::mem::replace(&mut self.out, outer_nodes);
    }

    fn end(&mut self, end: Id) {
        self.module.resolve_args(end);
        if let Some(label) = self.module.target(end) {
            self.absorb_short_exit(end);
            self.record_jump(end, label);
        }
    }

    fn record_jump(&mut self, jump: Id, label: Id) {
        self.jumps.push(label, jump);
        self.dominance.jump(label);
    }

    /// Places the instruction, or replaces it by a value that is already there.
    fn inst(&mut self, id: Id) {
        self.module.resolve_args(id);
        if self.module[id].is(Flags::DEBUG) {
            return self.out.push(Node::Inst(id));
        }
        if self.has_non_uniform {
            self.inherit_non_uniform(id);
        }
        let op = self.module[id].op;
        let known = match op {
            Op::Load => self.load(id),
            Op::Store => return self.store(id),
            Op::Variable => None,
            Op::CopyMemory | Op::ExtInst if self.lower(id) => return,
            _ => self.rewrite(id).or_else(|| self.number(id)),
        };
        match known {
            Some(value) => {
                let invariance = self.module[id].flags & Flags::INVARIANT;
                if !self.module[value].is(Flags::GLOBAL) {
                    self.module[value].flags |= invariance;
                }
                self.module.replace(id, value);
            }
            None => self.place(id),
        }
    }

    #[inline(always)]
    fn place(&mut self, id: Id) {
        self.defined_at[id] = self.dominance.here();
        self.out.push(Node::Inst(id));
    }

    /// Simplifies and places a new instruction that stands in for part of `origin`.
    fn add(&mut self, origin: Id, op: Op, ty: Id, args: &[Id], literals: &[u32]) -> Id {
        let id = self.module.add(Inst::new(op, ty).at(self.module[origin].location), args, literals);
        self.inst(id);
        self.module.resolve(id)
    }

    fn rewrite(&mut self, id: Id) -> Option<Id> {
        if self.module[id].is(Flags::PINNED) {
            return None;
        }
        let mut helpers = Ids::new();
        for _ in 0..MAX_REWRITES {
            match self.module[id].op {
                Op::CopyObject => return Some(self.module.arg(id, 0)),
                Op::Select | Op::LogicalAnd | Op::LogicalOr | Op::LogicalNot => self.use_known_conditions(id),
                _ => {}
            }
            if self.context.runs(Pass::Fold)
                && let Some(constant) = fold::fold(self.module, self.context, id)
            {
                self.context.count(Pass::Fold);
                return Some(constant);
            }
            if let Rewrite::Value(value) = rules::apply(self.module, self.context, id, &mut helpers)? {
                return Some(self.module.resolve(value));
            }
            helpers.drain(..).for_each(|helper| self.inst(helper));
            self.module.resolve_args(id);
        }
        None
    }

    /// An equal value computed earlier, if there is one. Otherwise notes what the instruction does.
    fn number(&mut self, id: Id) -> Option<Id> {
        let effects = self.context.facts.effects(self.module, id);
        if effects.has(Traits::MERGE) && self.context.runs(Pass::ValueNumbering) {
            let (dominance, history) = (&self.dominance, &self.history);
            let is_usable =
                |point, time| dominance.dominates(point) && history.last_write(effects.reads) <= time;
            if let Some(twin) =
                self.values.find_or_insert(self.module, id, (dominance.here(), history.now()), is_usable)
            {
                self.context.count(Pass::ValueNumbering);
                return Some(twin);
            }
        }
        if effects.lanes == Lanes::Derivative
            && effects.has(Traits::UNOBSERVED)
            && let Some(twin) = self.reuse_derivative(id)
        {
            return Some(twin);
        }
        self.history.record(effects.reads, effects.writes, Id::NONE);
        None
    }

    /// A dominating derivative had at least the same neighbours, unless it is in a loop or case that has ended.
    fn reuse_derivative(&mut self, id: Id) -> Option<Id> {
        if !self.context.runs(Pass::DerivativeCse) || self.module[id].op == Op::FunctionCall {
            return None;
        }
        let (dominance, closed) = (&self.dominance, &self.closed_scopes);
        let is_usable = |point, scope| dominance.dominates(point) && !closed.contains(&scope);
        let twin =
            self.derivatives.find_or_insert(self.module, id, (dominance.here(), self.scope), is_usable)?;
        self.context
            .applied(self.module, Pass::DerivativeCse, id, |it| format!("replaced by {}", it.describe(twin)));
        Some(twin)
    }

    /// Some compilers mark only an index or a copy, but the mark counts on the access's own operand.
    fn inherit_non_uniform(&mut self, id: Id) {
        let module = &*self.module;
        let is_marked = |&arg: &Id| module[arg].is(Flags::NON_UNIFORM);
        let inherits = match (module[id].op, module.args(id)) {
            (Op::AccessChain | Op::InBoundsAccessChain, [base, ..]) => {
                is_marked(base) || descriptor_index(module, id).iter().any(is_marked)
            }
            (Op::Load, [pointer, ..]) => is_marked(pointer) && module[module[id].ty].is(Flags::HANDLE),
            (Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR, [_, base, ..]) => is_marked(base),
            (Op::ImageTexelPointer, [image, ..]) => is_marked(image),
            (Op::SampledImage | Op::Image, handles) => handles.iter().any(is_marked),
            _ => false,
        };
        if inherits {
            self.module[id].flags |= Flags::NON_UNIFORM;
        }
    }
}
