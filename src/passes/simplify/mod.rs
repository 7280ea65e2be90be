//! One walk in program order that folds, applies rules, numbers values, forwards memory and tidies
//! control flow. Each of these feeds the others at once, so one walk does what many passes would.
//!
//! The walk never moves an instruction to where other lanes would run it.

mod blocks;
mod branches;
mod flatten;
mod history;
mod lower;
mod memory;
mod params;
mod stores;

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Context, Prospect, sweep};
use crate::analysis::Twins;
use crate::ir::{
    Dominance, Editor, Function, Id, IdLists, IdMap, Ids, Label, Lanes, Marks, Memory, Node, Opcode, Point,
    Region, Traits, View,
};
use crate::options::Pass;
use crate::rules::{self, Rewrite, Setting};
use history::{History, Time};

/// How many rules may rewrite one instruction in one walk.
const MAX_REWRITES: usize = 8;

pub fn run(edit: &mut Editor, function: &mut Function, context: &Context) -> Prospect {
    // Without fast math few rules ask how often a value is used, and they seldom get that far.
    let (has_uses, misses_uses) = (context.options.fast_math, Cell::new(false));
    let mut prospect = walk(edit, function, context, has_uses, &misses_uses);
    if misses_uses.get() && !has_uses {
        edit.finish(std::slice::from_mut(function));
        prospect.raise(sweep::run(edit, function, context));
        edit.finish(std::slice::from_mut(function));
        prospect.raise(walk(edit, function, context, true, &misses_uses));
    }
    prospect
}

fn walk(
    edit: &mut Editor,
    function: &mut Function,
    context: &Context,
    has_uses: bool,
    misses_uses: &Cell<bool>,
) -> Prospect {
    let extent = edit.extent_for(function);
    let has_fast_math = context.options.fast_math && !context.facts.controls_floats;
    let uses = if has_uses { context.uses(edit, function) } else { Default::default() };
    let (values, body) = (Twins::with_capacity(function.size_hint / 2), edit.body(function));
    let mut simplifier = Simplifier {
        has_non_uniform: edit.has_capability(spirv::Capability::ShaderNonUniform),
        edit,
        context,
        setting: Setting {
            facts: &context.facts,
            uses: &uses,
            misses_uses,
            passes: &context.passes,
            has_fast_math,
        },
        dominance: Dominance::default(),
        defined_at: IdMap::new(extent),
        values,
        derivatives: Twins::default(),
        history: History::new(extent),
        loop_writes: FxHashMap::default(),
        arms: FxHashMap::default(),
        jumps: IdLists::new(extent),
        nearness: IdMap::new(extent),
        depth: 0,
        scope: Point::default(),
        closed_scopes: FxHashSet::default(),
        out: Vec::new(),
        prospect: Prospect::Nothing,
    };
    simplifier.region(body, Label::NONE);
    simplifier.prospect
}

struct Simplifier<'a> {
    edit: &'a mut Editor,
    context: &'a Context<'a>,
    setting: Setting<'a>,
    dominance: Dominance,
    defined_at: IdMap<Point>,
    values: Twins<Time>,
    derivatives: Twins<Point>,
    history: History,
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
}

impl Simplifier<'_> {
    /// `merge` is where the region goes if it ends without leaving its construct early.
    fn region(&mut self, region: &mut Region, merge: Label) {
        let outer_nodes = std::mem::replace(&mut self.out, Vec::with_capacity(region.nodes.len()));
        let outer_start = self.history.enter_region();
        let mut early_end = None;
        for node in std::mem::take(&mut region.nodes) {
            match node {
                Node::Inst(id) => self.inst(id),
                Node::Construct(construct) => early_end = self.construct(construct),
                other => self.out.push(other),
            }
            if early_end.is_some() {
                break;
            }
        }
        match early_end {
            Some(end) => region.end = end,
            None => self.end(region.end),
        }
        self.history.leave_region(outer_start, self.edit.target(region.end) != Some(merge));
        region.nodes = std::mem::replace(&mut self.out, outer_nodes);
    }

    fn end(&mut self, end: Id) {
        self.edit.refresh(end);
        if let Some(label) = self.edit.target(end) {
            self.absorb_short_exit(end);
            self.record_jump(end, label);
        }
    }

    fn record_jump(&mut self, jump: Id, label: Label) {
        self.jumps.push(label, jump);
        self.dominance.jump(label);
    }

    /// Places the instruction, or replaces it by a value that is already there.
    fn inst(&mut self, id: Id) {
        self.edit.refresh(id);
        if self.has_non_uniform {
            self.edit.inherit_non_uniform(id);
        }
        let known = match self.edit.view(id) {
            View::Load { pointer } => self.load(id, pointer),
            View::Store { pointer, value } => return self.store(id, pointer, value),
            View::CopyMemory { target, source } => return self.copy_memory(id, target, source),
            View::Apply { opcode, operands: &[value, pointer], .. }
                if let Some(pair) = opcode.row().as_pair =>
            {
                return self.split_results(id, pair, value, pointer);
            }
            View::Variable { .. } => None,
            View::Opaque => self.number(id),
            _ => self.rewrite(id).or_else(|| self.number(id)),
        };
        match known {
            Some(value) => self.edit.replace_ahead(id, value),
            None => self.place(id),
        }
    }

    #[inline(always)]
    fn place(&mut self, id: Id) {
        self.defined_at[id] = self.dominance.here();
        self.out.push(Node::Inst(id));
    }

    /// Simplifies and places a new instruction that stands in for part of `origin`.
    fn add(&mut self, origin: Id, view: View) -> Id {
        let id = self.edit.build(origin, view);
        self.inst(id);
        self.edit.resolve(id)
    }

    fn rewrite(&mut self, id: Id) -> Option<Id> {
        let mut helpers = Ids::new();
        for _ in 0..MAX_REWRITES {
            if let Some(&[value]) = self.edit.operands_of(id, Opcode::CopyObject) {
                return Some(value);
            }
            if self.edit.opcode(id).is(Marks::DECIDES) && self.context.runs(Pass::DeadBranches) {
                self.use_known_conditions(id);
            }
            let (pass, rewrite) = rules::apply(self.edit, &self.setting, id, &mut helpers)?;
            self.context.count(pass);
            if let Rewrite::Value(value) = rewrite {
                return Some(value);
            }
            helpers.drain(..).for_each(|helper| self.inst(helper));
            self.edit.refresh(id);
        }
        None
    }

    /// An equal value computed earlier, if there is one. Otherwise notes what the instruction does.
    #[inline(always)]
    fn number(&mut self, id: Id) -> Option<Id> {
        let effects = self.context.facts.effects(self.edit, id);
        if effects.has(Traits::MERGE) && self.context.runs(Pass::ValueNumbering) {
            let (dominance, history) = (&self.dominance, &self.history);
            let is_usable =
                |point, time| dominance.dominates(point) && history.last_write(effects.reads) <= time;
            if let Some(twin) =
                self.values.find_or_insert(self.edit, id, (dominance.here(), history.now()), is_usable)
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
        if !self.context.runs(Pass::DerivativeCse) || self.edit.call(id).is_some() {
            return None;
        }
        let (dominance, closed) = (&self.dominance, &self.closed_scopes);
        let is_usable = |point, scope| dominance.dominates(point) && !closed.contains(&scope);
        let twin =
            self.derivatives.find_or_insert(self.edit, id, (dominance.here(), self.scope), is_usable)?;
        self.context
            .applied(self.edit, Pass::DerivativeCse, id, |it| format!("replaced by {}", it.describe(twin)));
        Some(twin)
    }
}
