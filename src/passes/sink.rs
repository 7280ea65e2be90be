//! Moves an instruction into the one branch that uses it, so that other paths skip it.
//!
//! ```text
//! p = load(params); if c { use(p) }     =>     if c { p = load(params); use(p) }
//! ```
//!
//! Nothing moves into or out of a loop, so a waterfall loop keeps its descriptor accesses. Nothing
//! that involves other lanes moves, and no load passes a write. Nor does anything that feeds a
//! derivative: one in a divergent branch is undefined, but shipped shaders count on it working
//! when its operand was computed before the branch.

use spirv::Op;

use super::{Context, cost};
use crate::ir::{
    Construct, Flags, Function, Id, IdLists, IdMap, Kind, Lanes, Memory, Module, Node, Region, Traits,
};
use crate::options::Pass;

/// How many writes a load is checked against before it is left where it is.
const MAX_WRITES_PASSED: usize = 64;

/// Regions are numbered in program order, from 1.
type Number = u32;

#[derive(Default)]
struct Place {
    parent: Number,
    /// The last region inside this one.
    last: Number,
    is_loop: bool,
    is_empty: bool,
    /// How many writes come before the region.
    writes_before: usize,
    /// What moves to its start, last first.
    arrivals: Vec<Id>,
}

pub fn run(module: &mut Module, function: &mut Function, context: &Context) {
    if function.body.constructs().all(|construct| {
        construct.kind == Kind::Loop && construct.regions.iter().all(|it| it.constructs().next().is_none())
    }) {
        return;
    }
    let extent = module.extent_for(function);
    let mut sinker = Sinker {
        module,
        context,
        places: vec![Place::default()],
        writes: Vec::new(),
        steps: Vec::with_capacity(function.size_hint),
        used_in: IdMap::new(extent),
        debug_users: IdLists::default(),
        has_moved: IdMap::new(extent),
        feeds_derivative: IdMap::new(extent),
    };
    sinker.survey(&function.body, 0, false);
    let mut has_changed = false;
    while let Some(step) = sinker.steps.pop() {
        has_changed |= sinker.visit(step);
    }
    if has_changed {
        sinker.rebuild(&mut function.body, &mut 0);
    }
}

#[derive(Clone, Copy)]
struct Step {
    id: Id,
    region: Number,
    writes_before: u32,
    is_movable: bool,
    needs_neighbours: bool,
}

struct Sinker<'a> {
    module: &'a Module,
    context: &'a Context<'a>,
    places: Vec<Place>,
    writes: Vec<Memory>,
    /// Every instruction, in program order.
    steps: Vec<Step>,
    /// The innermost region that holds all the uses seen so far.
    used_in: IdMap<Number>,
    debug_users: IdLists,
    has_moved: IdMap<bool>,
    feeds_derivative: IdMap<bool>,
}

impl Sinker<'_> {
    fn survey(&mut self, region: &Region, parent: Number, is_loop: bool) {
        let number = self.places.len() as Number;
        self.places.push(Place {
            parent,
            is_loop,
            is_empty: region.is_empty(self.module),
            writes_before: self.writes.len(),
            ..Place::default()
        });
        let fixed =
            |id| Step { id, region: number, writes_before: 0, is_movable: false, needs_neighbours: false };
        for node in &region.nodes {
            match node {
                Node::Inst(id) => {
                    let effects = self.context.facts.effects(self.module, *id);
                    let is_movable = effects.has(Traits::MERGE) && effects.lanes == Lanes::None;
                    self.steps.push(Step {
                        writes_before: self.writes.len() as u32,
                        is_movable,
                        needs_neighbours: effects.lanes != Lanes::None,
                        ..fixed(*id)
                    });
                    self.writes.extend(Some(effects.writes).filter(|writes| !writes.is_empty()));
                }
                Node::Construct(construct) => {
                    let Construct { head, kind, regions, .. } = &**construct;
                    self.steps.extend(regions.iter().map(|inner| inner.entry).chain([*head]).map(fixed));
                    regions.iter().for_each(|inner| self.survey(inner, number, *kind == Kind::Loop));
                }
            }
        }
        self.steps.push(fixed(region.end));
        self.places[number as usize].last = self.places.len() as Number - 1;
    }

    fn holds(&self, outer: Number, inner: Number) -> bool {
        (outer..=self.places[outer as usize].last).contains(&inner)
    }

    /// Returns whether the instruction moved.
    fn visit(&mut self, step: Step) -> bool {
        let Step { id, region, .. } = step;
        if self.module[id].is(Flags::DEBUG) {
            self.module.args(id).iter().for_each(|&arg| self.debug_users.push(arg, id));
            return false;
        }
        let is_for_neighbours = self.feeds_derivative[id] || step.needs_neighbours;
        let target = if step.is_movable && !is_for_neighbours { self.choose(step) } else { None };
        if let Some(target) = target {
            let debug_users =
                self.debug_users.get(id).filter(|&user| !std::mem::replace(&mut self.has_moved[user], true));
            // One that mentions another local value might lose its dominance, so it is dropped.
            let is_simple = |&user: &Id| {
                self.module.args(user).iter().all(|&arg| arg == id || self.module[arg].is(Flags::GLOBAL))
            };
            self.places[target as usize].arrivals.extend(debug_users.filter(is_simple).chain([id]));
            self.has_moved[id] = true;
            self.context.applied(self.module, Pass::Sink, id, |_| "sunk into the branch that uses it".into());
        }
        if let Some(label) = self.module.target(id) {
            let passed = self.module.args(label).iter().zip(self.module.jump_values(id));
            passed.for_each(|(&param, &value)| self.feeds_derivative[value] |= self.feeds_derivative[param]);
        }
        for &arg in self.module.args(id).iter().filter(|&&arg| !self.module[arg].is(Flags::GLOBAL)) {
            let mut common = target.unwrap_or(region);
            while self.used_in[arg] != 0 && !self.holds(common, self.used_in[arg]) {
                common = self.places[common as usize].parent;
            }
            self.used_in[arg] = common;
            self.feeds_derivative[arg] |= is_for_neighbours;
        }
        target.is_some()
    }

    fn choose(&self, Step { id, region, writes_before, .. }: Step) -> Option<Number> {
        let (mut target, mut place) = (self.used_in[id], self.used_in[id]);
        if target == region || !self.holds(region, target) {
            return None;
        }
        let is_costly = matches!(self.module[id].op, Op::FunctionCall)
            || (Op::ImageSampleImplicitLod..=Op::ImageRead).contains(&self.module[id].op);
        while place != region {
            let Place { parent, is_loop, is_empty, .. } = self.places[place as usize];
            // An empty arm would need a block of its own.
            if is_loop || is_empty && !is_costly {
                target = parent;
            }
            place = parent;
        }
        if target == region {
            return None;
        }
        let reads = self.context.facts.effects(self.module, id).reads;
        let passed = &self.writes[writes_before as usize..self.places[target as usize].writes_before];
        if !reads.is_empty()
            && (passed.len() > MAX_WRITES_PASSED || passed.iter().any(|writes| writes.intersects(reads)))
        {
            self.context.declined(self.module, Pass::Sink, id, |_| {
                "not sunk: a write before its use may change what it reads".into()
            });
            return None;
        }
        // An operand that is used further down is alive there anyway.
        let extended = self
            .module
            .args(id)
            .iter()
            .filter(|&&arg| self.used_in[arg] == 0)
            .map(|&arg| cost::registers(self.module, arg));
        let is_access = self.module[id].op == Op::Load || !self.module.is_plain(id);
        if !is_access && extended.sum::<usize>() > cost::registers(self.module, id) {
            self.context.declined(self.module, Pass::Sink, id, |_| {
                "not sunk: its operands would need more registers than its result".into()
            });
            return None;
        }
        Some(target)
    }

    fn rebuild(&mut self, region: &mut Region, number: &mut Number) {
        *number += 1;
        let arrivals = std::mem::take(&mut self.places[*number as usize].arrivals);
        region.nodes.retain(|node| !matches!(*node, Node::Inst(id) if self.has_moved[id]));
        region.nodes.splice(0..0, arrivals.into_iter().rev().map(Node::Inst));
        region
            .constructs_mut()
            .flat_map(|construct| &mut construct.regions)
            .for_each(|inner| self.rebuild(inner, number));
    }
}
