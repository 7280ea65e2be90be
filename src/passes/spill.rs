//! Prepares constructs for a change that breaks the dominance of the values inside them.
//!
//! Each value that is defined in such a construct and used after it goes through a new variable.
//! Promoting those variables after the change puts parameters wherever they are then needed.
//! One that costs too much stays in memory, so no load may stand where legal SPIR-V has no room for it.

use rustc_hash::FxHashSet;
use spirv::Op;

use crate::analysis::can_be_rebuilt;
use crate::ir::{Flags, Function, Id, IdMap, Inst, Module, Node, Region};

/// `heads` names the constructs. Returns false if a value can neither be stored nor be made again,
/// in which case the function is still whole but must not be changed in that way.
pub fn run(module: &mut Module, function: &mut Function, heads: &FxHashSet<Id>) -> bool {
    let mut spiller = Spiller {
        module,
        heads,
        homes: IdMap::default(),
        is_closed: IdMap::default(),
        variables: IdMap::default(),
        declarations: Vec::new(),
        is_complete: true,
    };
    spiller.reload_in(&mut function.body, Id::NONE);
    if !spiller.declarations.is_empty() {
        function.body.for_each_region_mut(&mut |region| spiller.store_in(region));
        function.body.nodes.splice(0..0, spiller.declarations);
    }
    spiller.is_complete
}

struct Spiller<'a> {
    module: &'a mut Module,
    heads: &'a FxHashSet<Id>,
    /// The innermost of the chosen constructs around each value.
    homes: IdMap<Id>,
    is_closed: IdMap<bool>,
    variables: IdMap<Id>,
    declarations: Vec<Node>,
    is_complete: bool,
}

impl Spiller<'_> {
    fn reload_in(&mut self, region: &mut Region, home: Id) {
        self.module.args(region.label).iter().for_each(|&param| self.homes[param] = home);
        for mut node in std::mem::take(&mut region.nodes) {
            match &mut node {
                Node::Inst(id) if self.module[*id].is(Flags::DEBUG) => {
                    if self.module.args(*id).iter().any(|&arg| self.has_escaped(arg)) {
                        continue;
                    }
                }
                Node::Inst(id) => {
                    self.reload_operands(*id, &mut region.nodes);
                    self.homes[*id] = home;
                }
                Node::Construct(construct) => {
                    self.reload_operands(construct.head, &mut region.nodes);
                    construct
                        .regions
                        .iter()
                        .for_each(|inner| self.reload_operands(inner.entry, &mut region.nodes));
                    if let Some(arm) = construct.short_exit(self.module) {
                        self.reload_operands(construct.regions[arm].end, &mut region.nodes);
                    }
                    let inner_home = if self.heads.contains(&construct.head) { construct.head } else { home };
                    construct.regions.iter_mut().for_each(|inner| self.reload_in(inner, inner_home));
                    self.is_closed[construct.head] = true;
                    self.module.args(construct.merge).iter().for_each(|&param| self.homes[param] = home);
                }
            }
            region.nodes.push(node);
        }
        let last_exit = region.split_off_last_exit(self.module);
        self.reload_operands(region.end, &mut region.nodes);
        region.nodes.extend(last_exit);
    }

    fn has_escaped(&self, value: Id) -> bool {
        self.is_closed[self.homes[value]]
    }

    fn reload_operands(&mut self, user: Id, out: &mut Vec<Node>) {
        for position in 0..self.module.args(user).len() {
            let value = self.module.arg(user, position);
            if !self.has_escaped(value) {
                continue;
            }
            // A conversion with a rounding mode may feed only stores to buffers, so it is made again.
            let is_rounded = self.module[value].op == Op::FConvert && self.module[value].is(Flags::PINNED);
            let fresh = if self.module.is_plain(value) && !is_rounded {
                let (variable, inst) = (self.variable(value), Inst::new(Op::Load, self.module[value].ty));
                self.module.add(inst.flagged(self.module[value].flags & Flags::NON_UNIFORM), &[variable], &[])
            } else if is_rounded || can_be_rebuilt(self.module, value) {
                let copy = self.module.duplicate(value);
                self.reload_operands(copy, out);
                copy
            } else {
                self.is_complete = false;
                continue;
            };
            out.push(Node::Inst(fresh));
            self.module.args_mut(user)[position] = fresh;
        }
    }

    fn variable(&mut self, value: Id) -> Id {
        if !self.variables[value].is_some() {
            self.variables[value] = self.module.add_variable(self.module[value].ty, Flags::SPILL);
            self.declarations.push(Node::Inst(self.variables[value]));
        }
        self.variables[value]
    }

    fn store_in(&mut self, region: &mut Region) {
        let nodes = std::mem::take(&mut region.nodes);
        self.store(&self.module.owned_args(region.label), &mut region.nodes);
        for node in nodes {
            let defined = match &node {
                Node::Inst(id) => [*id][..].into(),
                Node::Construct(construct) => self.module.owned_args(construct.merge),
            };
            region.nodes.push(node);
            self.store(&defined, &mut region.nodes);
        }
    }

    fn store(&mut self, values: &[Id], out: &mut Vec<Node>) {
        for &value in values.iter().filter(|&&value| self.variables[value].is_some()) {
            let store = Inst::new(Op::Store, Id::NONE);
            out.push(Node::Inst(self.module.add(store, &[self.variables[value], value], &[])));
        }
    }
}
