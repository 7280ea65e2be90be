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

use super::{Context, cost};
use crate::ir::{
    Construct, Editor, Function, Id, IdMap, Kind, Lanes, Marks, Memory, Module, Node, Nodes, Region, Traits,
};
use crate::options::Pass;

/// How many writes a load is checked against before it is left where it is.
const MAX_WRITES_PASSED: usize = 64;

/// How much arithmetic in an arm a driver will run in all lanes, to be rid of the branch.
const MAX_CHEAP_WORK: usize = 32;

/// Regions are numbered in program order, from 1.
type Number = u32;

#[derive(Default)]
struct Place {
    parent: Number,
    /// The last region inside this one.
    last: Number,
    is_loop: bool,
    /// It needs no branch in machine code, or no block at all, as long as it stays so small.
    is_cheap: bool,
    /// How many writes come before the region.
    writes_before: usize,
}

pub fn run(edit: &mut Editor, function: &mut Function, context: &Context) {
    if function.body().constructs().all(|construct| {
        construct.kind == Kind::Loop && construct.regions.iter().all(|it| it.constructs().next().is_none())
    }) {
        return;
    }
    let extent = edit.extent_for(function);
    let mut sinker = Sinker {
        module: edit,
        context,
        places: vec![Place::default()],
        writes: Vec::new(),
        steps: Vec::with_capacity(function.size_hint),
        needed_in: IdMap::new(extent),
        feeds_derivative: IdMap::new(extent),
    };
    sinker.survey(function.body(), 0, false);
    let mut arrivals = vec![Vec::new(); sinker.places.len()];
    // Backwards, so that an instruction can follow its users down.
    while let Some(step) = sinker.steps.pop() {
        sinker.visit(step).inspect(|&target| arrivals[target as usize].push(step.id));
    }
    if arrivals.iter().any(|it| !it.is_empty()) {
        arrivals.iter_mut().for_each(|it| it.reverse());
        edit.move_down(function, &arrivals[1..]);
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
    /// For each value, the innermost region that will hold all of its users that have been visited.
    needed_in: IdMap<Number>,
    feeds_derivative: IdMap<bool>,
}

impl Sinker<'_> {
    fn survey(&mut self, region: &Region, parent: Number, is_loop: bool) {
        let number = self.places.len() as Number;
        self.places.push(Place {
            parent,
            is_loop,
            is_cheap: self.is_cheap(region),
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
                _ => {}
            }
        }
        self.steps.push(fixed(region.end));
        self.places[number as usize].last = self.places.len() as Number - 1;
    }

    fn is_cheap(&self, region: &Region) -> bool {
        let is_arithmetic = |&id: &Id| self.context.facts.may_speculate(self.module, id);
        let work = |node: &Node| node.inst().filter(is_arithmetic).map(|id| cost::work(self.module, id));
        let total: Option<usize> = region.nodes.code().map(work).sum();
        region.is_empty()
            || self.module.target(region.end).is_some() && total.is_some_and(|it| it <= MAX_CHEAP_WORK)
    }

    fn holds(&self, outer: Number, inner: Number) -> bool {
        (outer..=self.places[outer as usize].last).contains(&inner)
    }

    /// Returns where the instruction moves to.
    fn visit(&mut self, step: Step) -> Option<Number> {
        let Step { id, region, .. } = step;
        let is_for_neighbours = self.feeds_derivative[id] || step.needs_neighbours;
        let target = if step.is_movable && !is_for_neighbours { self.choose(step) } else { None };
        if target.is_some() {
            self.context.applied(self.module, Pass::Sink, id, |_| "sunk into the branch that uses it".into());
        }
        self.module.args(id).iter().for_each(|&arg| self.need(arg, target.unwrap_or(region)));
        self.module
            .bindings(id)
            .for_each(|(param, value)| self.feeds_derivative[value] |= self.feeds_derivative[param]);
        if is_for_neighbours {
            self.module.args(id).iter().for_each(|&arg| self.feeds_derivative[arg] = true);
        }
        target
    }

    fn need(&mut self, value: Id, home: Number) {
        let mut common = Some(self.needed_in[value]).filter(|&it| it != 0).unwrap_or(home);
        while !self.holds(common, home) {
            common = self.places[common as usize].parent;
        }
        self.needed_in[value] = common;
    }

    fn choose(&self, Step { id, region, writes_before, .. }: Step) -> Option<Number> {
        let mut target = Some(self.needed_in[id]).filter(|&it| self.holds(region, it))?;
        let mut place = target;
        while place != region {
            let Place { parent, is_loop, is_cheap, .. } = self.places[place as usize];
            if is_loop || is_cheap && !self.module.opcode(id).is(Marks::SLOW) {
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
        let ending = self.module.args(id).iter().filter(|&&arg| self.needed_in[arg] == 0);
        let extended = ending.map(|&arg| cost::registers(self.module, arg));
        let is_access = self.module.loaded_pointer(id).is_some() || !self.module.is_plain(id);
        if !is_access && extended.sum::<usize>() > cost::registers(self.module, id) {
            self.context.declined(self.module, Pass::Sink, id, |_| {
                "not sunk: its operands would need more registers than its result".into()
            });
            return None;
        }
        Some(target)
    }
}
