//! Marks what the function's effects depend on, through data and through control.

use crate::analysis::root_of;
use crate::ir::{Construct, Function, Id, IdLists, IdMap, Kind, Marks, Module, Node, Region, Traits, View};
use crate::options::Pass;
use crate::passes::Context;

/// A bit for each live component of a vector. Anything else is live if any bit is set.
pub type Mask = u8;
const ALL: Mask = 0xf;

fn first_components(count: u32) -> Mask {
    (1 << count) - 1
}

pub fn compute(module: &Module, function: &Function, context: &Context) -> IdMap<Mask> {
    let extent = module.extent_for(function);
    let mut marker = Marker {
        module,
        context,
        live: IdMap::new(extent),
        owners: IdMap::new(extent),
        dependents: IdLists::new(extent),
        follows_components: context.runs(Pass::DeadComponents),
        roots: Vec::with_capacity(64),
        work: Vec::with_capacity(128),
        has_exit: IdMap::new(extent),
    };
    function.params.iter().for_each(|&param| marker.live[param] = ALL);
    marker.survey(function.body(), Id::NONE);
    let dependents = std::mem::take(&mut marker.dependents);
    for root in std::mem::take(&mut marker.roots).into_iter().rev() {
        marker.need(root, ALL);
        while let Some((id, mask)) = marker.work.pop() {
            marker.follow(id, mask, &dependents);
        }
    }
    marker.live
}

/// Whether the components of the value are followed one by one.
#[inline(always)]
pub fn has_components(module: &Module, value: Id) -> bool {
    module.vector_length(value).is_some() && module.is_plain(value) && !module.is_opaque(value)
}

struct Marker<'a> {
    module: &'a Module,
    context: &'a Context<'a>,
    live: IdMap<Mask>,
    /// The head of the innermost construct around each instruction, or that a label or parameter is of.
    owners: IdMap<Id>,
    /// The jumps of a head, the values of a parameter, and the stores of a local variable.
    dependents: IdLists,
    follows_components: bool,
    roots: Vec<Id>,
    /// The components that are newly live.
    work: Vec<(Id, Mask)>,
    has_exit: IdMap<bool>,
}

impl Marker<'_> {
    fn survey(&mut self, region: &Region, owner: Id) {
        let keeps_all = !self.context.runs(Pass::DeadCode);
        for node in &region.nodes {
            match node {
                Node::Inst(id) => {
                    self.owners[*id] = owner;
                    if self.is_root(*id, keeps_all) {
                        self.roots.push(*id);
                    }
                }
                Node::Construct(construct) => {
                    self.owners[construct.head] = owner;
                    self.survey_construct(construct, keeps_all);
                }
                _ => {}
            }
        }
        self.survey_end(region.end, owner);
    }

    fn survey_construct(&mut self, construct: &Construct, keeps_all: bool) {
        for label in construct.labels() {
            self.owners[label] = construct.head;
            for &param in self.module.params(label) {
                self.owners[param] = construct.head;
                self.roots.extend(keeps_all.then_some(param));
            }
        }
        for region in &construct.regions {
            if region.entry.is_some() {
                self.survey_end(region.entry, construct.head);
            }
            self.survey(region, construct.head);
        }
        if keeps_all || construct.kind == Kind::Loop && !self.has_exit[construct.merge] {
            self.roots.push(construct.head);
        }
    }

    fn survey_end(&mut self, end: Id, owner: Id) {
        self.owners[end] = owner;
        match self.module.target(end) {
            Some(label) => {
                self.has_exit[label] = true;
                self.dependents.push(self.owners[label], end);
                self.module.bindings(end).for_each(|(param, value)| self.dependents.push(param, value));
            }
            None if self.module.is_unreachable(end) => {}
            None => self.roots.push(end),
        }
    }

    #[inline(always)]
    fn is_root(&mut self, id: Id, keeps_all: bool) -> bool {
        let effects = self.context.facts.effects(self.module, id);
        if effects.has(Traits::ONLY_WRITES)
            && self.context.runs(Pass::DeadStores)
            && let Some(variable) = self.module.written_pointer(id).map(|it| root_of(self.module, it))
            && self.context.is_local_variable(self.module, variable)
        {
            self.dependents.push(variable, id);
            return false;
        }
        !effects.has(Traits::DELETE) || keeps_all && !self.module.opcode(id).is(Marks::IDLE)
    }

    #[inline(always)]
    fn need(&mut self, id: Id, mask: Mask) {
        if self.module.is_global(id) && !self.module.is_variable(id) {
            return;
        }
        let live = &mut self.live[id];
        let added = if mask == 0 || self.follows_components { mask } else { ALL } & !*live;
        if added != 0 {
            *live |= added;
            self.work.push((id, added));
        }
    }

    /// Needs the components of `mask` from a vector, and all of anything else if there is any.
    #[inline]
    fn need_components(&mut self, value: Id, mask: Mask) {
        self.need(value, if mask == 0 || has_components(self.module, value) { mask } else { ALL });
    }

    #[inline(always)]
    fn follow(&mut self, id: Id, mask: Mask, dependents: &IdLists) {
        let mask = mask & self.module.vector_length(id).map_or(ALL, first_components);
        if mask == 0 {
            return;
        }
        dependents.get(id).for_each(|it| self.need(it, mask));
        if let Some(owner) = self.owners[id].get().filter(|&owner| self.live[owner] == 0) {
            self.need(owner, ALL);
        }
        if !self.module.is_global(id) {
            self.mark_operands(id, mask);
        }
    }

    #[inline(always)]
    fn mark_operands(&mut self, id: Id, mask: Mask) {
        let module = self.module;
        let length = |value| module.vector_length(value).unwrap_or(1);
        let is_followed = has_components(module, id);
        match module.view(id) {
            // Its values are needed by the parameters that are.
            View::Jump { .. } => {}
            View::Extract { composite, path: &[index] } if has_components(module, composite) => {
                self.need(composite, 1 << index)
            }
            View::Insert { value, composite, path: &[index] } if is_followed => {
                self.need(value, if mask >> index & 1 == 0 { 0 } else { ALL });
                self.need_components(composite, mask & !(1 << index));
            }
            View::Construct { parts, .. } if is_followed => {
                let mut rest = mask;
                for &part in parts {
                    self.need_components(part, rest & first_components(length(part)));
                    rest >>= length(part);
                }
            }
            View::Shuffle { vectors: [a, b], picks, .. }
                if is_followed && has_components(module, a) && has_components(module, b) =>
            {
                let picks = (0..).zip(picks).filter(|&(at, &pick)| mask >> at & 1 == 1 && pick != u32::MAX);
                let picked = picks.fold(0, |picked: Mask, (_, pick)| picked | 1 << pick);
                self.need_components(a, picked & first_components(length(a)));
                self.need_components(b, picked >> length(a));
            }
            // A dead component becomes undefined, which must not make anything undefined behaviour.
            _ if is_followed
                && module.opcode(id).row().effects.has(Traits::COMPONENTWISE | Traits::SPECULATE)
                && !module.promises_no_wrap(id) =>
            {
                module.args(id).iter().for_each(|&arg| self.need_components(arg, mask));
            }
            _ => module.args(id).iter().for_each(|&arg| self.need(arg, ALL)),
        }
    }
}
