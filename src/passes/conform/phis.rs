//! Passes values through variables where phis would be too many, or would have too many edges.
//!
//! ```text
//! block { if c { exit(a) }; exit(b) } (x)     =>     block { v = a; if c { exit }; v = b; exit }; x = v
//! ```

use rustc_hash::FxHashMap;

use super::exits::Barriers;
use crate::ir::{Editor, Id, IdMap, Ids, Label, Module, Node, Region, View};
use crate::passes::Context;
use crate::passes::promote::{MAX_PHI_EDGES, fits_variable};

/// A variable and a load, less a phi's first words. Each edge costs one more word besides.
const MEMORY_WORDS: usize = 5;

/// A relay gives each barrier a phi for each value that passes it. If the budget does not reach,
/// the values go through memory, and promotion takes back those that it can afford.
pub fn spare_the_relay(edit: &mut Editor, body: &mut Region, context: &Context, barriers: &Barriers) {
    let costs = &barriers.words_per_param;
    if !context
        .budget
        .code
        .try_spend(costs.iter().map(|(&label, words)| edit.params(label).len() * words).sum())
    {
        let edges = count_edges(edit, body);
        let pays = |label: Label| {
            costs.get(&label).is_some_and(|&words| words > MEMORY_WORDS + edges[label] as usize)
        };
        move_to_memory(edit, body, &pays);
    }
}

/// Returns false if a phi has too many edges, and no variable can hold its value.
pub fn shrink_oversized(edit: &mut Editor, body: &mut Region) -> bool {
    let (mut edges, mut oversized) = (IdMap::<u32>::default(), Vec::new());
    for_each_edge(edit, body, |label| {
        edges[label] += 1;
        oversized.extend((edges[label] == MAX_PHI_EDGES + 1).then_some(label));
    });
    if !oversized.is_empty() {
        move_to_memory(edit, body, &|label| edges[label] > MAX_PHI_EDGES);
    }
    oversized.iter().all(|&label| edit.params(label).is_empty())
}

fn count_edges(module: &Module, body: &Region) -> IdMap<u32> {
    let mut edges = IdMap::default();
    for_each_edge(module, body, |label| edges[label] += 1);
    edges
}

/// Visits the label of each jump that has values.
fn for_each_edge(module: &Module, body: &Region, mut visit: impl FnMut(Label)) {
    body.for_each_region(&mut |region| {
        module
            .target(region.end)
            .into_iter()
            .filter(|&label| !module.params(label).is_empty())
            .for_each(&mut visit);
    });
}

fn move_to_memory(edit: &mut Editor, body: &mut Region, is_chosen: &dyn Fn(Label) -> bool) {
    let mut mover = Mover { edit, is_chosen, variables: FxHashMap::default(), declarations: Vec::new() };
    mover.region(body);
    body.prepend(mover.declarations);
}

struct Mover<'a> {
    edit: &'a mut Editor,
    is_chosen: &'a dyn Fn(Label) -> bool,
    /// For a label, the variable of each parameter, or [`Id::NONE`] for one that stays.
    variables: FxHashMap<Label, Vec<Id>>,
    declarations: Vec<Id>,
}

impl Mover<'_> {
    fn region(&mut self, region: &mut Region) {
        let nodes = std::mem::take(&mut region.nodes);
        self.load(region.label, &mut region.nodes);
        for mut node in nodes {
            let mut merge = Label::NONE;
            if let Node::Construct(construct) = &mut node {
                merge = construct.merge;
                // An entry has no place for a store, and only a label with an entry can have a back edge.
                let labels = construct.regions.iter().filter(|it| !it.entry.is_some()).map(|it| it.label);
                labels.filter_map(Label::get).chain([merge]).for_each(|label| self.declare(label));
                // Every jump stores its own values last, so a short exit can store early and stay short.
                match construct.short_exit(self.edit) {
                    Some(arm) => self.store(construct.regions[arm].end, &mut region.nodes),
                    None => construct.regions.iter_mut().for_each(|inner| self.region(inner)),
                }
            }
            region.nodes.push(node);
            self.load(merge, &mut region.nodes);
        }
        let last_exit = region.split_off_last_exit(self.edit);
        self.store(region.end, &mut region.nodes);
        region.nodes.extend(last_exit);
    }

    fn declare(&mut self, label: Label) {
        if !(self.is_chosen)(label) {
            return;
        }
        let (params, edit) = (self.edit.owned_args(label), &mut *self.edit);
        let variable = |param: Id| {
            let can_move = !edit.is_opaque(param)
                && !edit.has_fast_math_mode(param)
                && fits_variable(edit, edit.type_of(param));
            if can_move { edit.add_spill(edit.type_of(param), param) } else { Id::NONE }
        };
        let variables: Vec<Id> = params.into_iter().map(variable).collect();
        self.declarations.extend(variables.iter().filter_map(|it| it.get()));
        self.variables.insert(label, variables);
    }

    fn store(&mut self, end: Id, out: &mut Vec<Node>) {
        let Some(variables) = self.edit.target(end).and_then(|label| self.variables.get(&label)) else {
            return;
        };
        for (&pointer, value) in variables.iter().zip(Ids::from_slice(self.edit.jump_values(end))) {
            if pointer.is_some() && !self.edit.is_undef(value) {
                self.edit.append(out, end, View::Store { pointer, value });
            }
        }
        self.edit.retain_values(end, |position| !variables[position].is_some());
    }

    /// Each parameter becomes the load, so its uses stay as they are.
    fn load(&mut self, label: Label, out: &mut Vec<Node>) {
        let Some(variables) = self.variables.remove(&label) else { return };
        for (param, &pointer) in
            self.edit.owned_args(label).into_iter().zip(&variables).filter(|it| it.1.is_some())
        {
            self.edit.change(param, View::Load { pointer });
            out.push(Node::Inst(param));
        }
        self.edit.retain_params(label, |position| !variables[position].is_some());
    }
}
