//! Passes values through variables where phis would be too many, or would have too many edges.
//!
//! ```text
//! block { if c { exit(a) }; exit(b) } (x)     =>     block { v = a; if c { exit }; v = b; exit }; x = v
//! ```

use rustc_hash::FxHashMap;
use spirv::Op;

use super::exits::Barriers;
use crate::ir::{Flags, Function, Id, IdMap, Inst, Module, Node, Region};
use crate::passes::Context;
use crate::passes::promote::{MAX_PHI_EDGES, fits_variable};

/// A variable and a load, less a phi's first words. Each edge costs one more word besides.
const MEMORY_WORDS: usize = 5;

/// A relay gives each barrier a phi for each value that passes it. If the budget does not reach,
/// the values go through memory, and promotion takes back those that it can afford.
pub fn spare_the_relay(module: &mut Module, function: &mut Function, context: &Context, barriers: &Barriers) {
    let costs = &barriers.words_per_param;
    if !context
        .budget
        .code
        .try_spend(costs.iter().map(|(&label, words)| module.args(label).len() * words).sum())
    {
        let edges = count_edges(module, &function.body);
        let pays =
            |label: Id| costs.get(&label).is_some_and(|&words| words > MEMORY_WORDS + edges[label] as usize);
        move_to_memory(module, function, &pays);
    }
}

/// Returns false if a phi has too many edges, and no variable can hold its value.
pub fn shrink_oversized(module: &mut Module, function: &mut Function) -> bool {
    let (mut edges, mut oversized) = (IdMap::<u32>::default(), Vec::new());
    for_each_edge(module, &function.body, |label| {
        edges[label] += 1;
        oversized.extend((edges[label] == MAX_PHI_EDGES + 1).then_some(label));
    });
    if !oversized.is_empty() {
        move_to_memory(module, function, &|label| edges[label] > MAX_PHI_EDGES);
    }
    oversized.iter().all(|&label| module.args(label).is_empty())
}

fn count_edges(module: &Module, body: &Region) -> IdMap<u32> {
    let mut edges = IdMap::default();
    for_each_edge(module, body, |label| edges[label] += 1);
    edges
}

/// Visits the label of each jump that has values.
fn for_each_edge(module: &Module, body: &Region, mut visit: impl FnMut(Id)) {
    body.for_each_region(&mut |region| {
        module
            .target(region.end)
            .into_iter()
            .filter(|&label| !module.args(label).is_empty())
            .for_each(&mut visit);
    });
}

fn move_to_memory(module: &mut Module, function: &mut Function, is_chosen: &dyn Fn(Id) -> bool) {
    let mut mover = Mover { module, is_chosen, variables: FxHashMap::default(), declarations: Vec::new() };
    mover.region(&mut function.body);
    function.body.nodes.splice(0..0, mover.declarations);
}

struct Mover<'a> {
    module: &'a mut Module,
    is_chosen: &'a dyn Fn(Id) -> bool,
    /// For a label, the variable of each parameter, or [`Id::NONE`] for one that stays.
    variables: FxHashMap<Id, Vec<Id>>,
    declarations: Vec<Node>,
}

impl Mover<'_> {
    fn region(&mut self, region: &mut Region) {
        let nodes = std::mem::take(&mut region.nodes);
        self.load(region.label, &mut region.nodes);
        for mut node in nodes {
            let mut merge = Id::NONE;
            if let Node::Construct(construct) = &mut node {
                merge = construct.merge;
                // An entry has no place for a store, and only a label with an entry can have a back edge.
                let labels = construct.regions.iter().filter(|it| !it.entry.is_some()).map(|it| it.label);
                labels.filter_map(Id::get).chain([merge]).for_each(|label| self.declare(label));
                // Every jump stores its own values last, so a short exit can store early and stay short.
                match construct.short_exit(self.module) {
                    Some(arm) => self.store(construct.regions[arm].end, &mut region.nodes),
                    None => construct.regions.iter_mut().for_each(|inner| self.region(inner)),
                }
            }
            region.nodes.push(node);
            self.load(merge, &mut region.nodes);
        }
        let last_exit = region.split_off_last_exit(self.module);
        self.store(region.end, &mut region.nodes);
        region.nodes.extend(last_exit);
    }

    fn declare(&mut self, label: Id) {
        if !(self.is_chosen)(label) {
            return;
        }
        let (params, module) = (self.module.owned_args(label), &mut *self.module);
        let variable = |param: Id| {
            let inst = module[param];
            let can_move = !inst.is(Flags::PINNED | Flags::FAST_MATH_MODE) && fits_variable(module, inst.ty);
            let flags = Flags::SPILL | inst.flags & Flags::RELAXED_PRECISION;
            if can_move { module.add_variable(inst.ty, flags) } else { Id::NONE }
        };
        let variables: Vec<Id> = params.into_iter().map(variable).collect();
        self.declarations.extend(variables.iter().filter_map(|it| it.get()).map(Node::Inst));
        self.variables.insert(label, variables);
    }

    fn store(&mut self, end: Id, out: &mut Vec<Node>) {
        let Some(variables) = self.module.target(end).and_then(|label| self.variables.get(&label)) else {
            return;
        };
        for (&variable, &value) in variables.iter().zip(&self.module.owned_args(end)[1..]) {
            if variable.is_some() && !self.module.is_undef(value) {
                let store = Inst::new(Op::Store, Id::NONE).at(self.module[end].location);
                out.push(Node::Inst(self.module.add(store, &[variable, value], &[])));
            }
        }
        self.module.retain_args(end, |position| position == 0 || !variables[position - 1].is_some());
    }

    /// Each parameter becomes the load, so its uses stay as they are.
    fn load(&mut self, label: Id, out: &mut Vec<Node>) {
        let Some(variables) = self.variables.remove(&label) else { return };
        for (param, &variable) in self.module.owned_args(label).into_iter().zip(&variables) {
            if variable.is_some() {
                self.module[param].op = Op::Load;
                self.module.set_operands(param, &[variable], &[]);
                out.push(Node::Inst(param));
            }
        }
        self.module.retain_args(label, |position| !variables[position].is_some());
    }
}
