//! Prepares constructs for a change that breaks the dominance of the values inside them.
//!
//! Each value that is defined in such a construct and used after it goes through a new variable.
//! Promoting those variables after the change puts parameters wherever they are then needed.
//! One that costs too much stays in memory, so no load may stand where legal SPIR-V has no room for it.

use rustc_hash::FxHashSet;

use crate::analysis::can_be_rebuilt;
use crate::ir::{Editor, Function, Id, IdMap, Ids, Node, Region, View};

/// `heads` names the constructs. Returns false if a value can neither be stored nor be made again,
/// in which case the function is still whole but must not be changed in that way.
pub fn run(edit: &mut Editor, function: &mut Function, heads: &FxHashSet<Id>) -> bool {
    let (mut spiller, body) = (Spiller::default(), edit.body(function));
    spiller.reload_in(edit, body, Id::NONE, heads);
    if !spiller.declarations.is_empty() {
        body.for_each_region_mut(&mut |region| spiller.store_in(edit, region));
        body.prepend(spiller.declarations);
    }
    !spiller.has_failed
}

#[derive(Default)]
struct Spiller {
    /// The innermost of the chosen constructs around each value.
    homes: IdMap<Id>,
    is_closed: IdMap<bool>,
    variables: IdMap<Id>,
    declarations: Vec<Id>,
    has_failed: bool,
}

impl Spiller {
    fn reload_in(&mut self, edit: &mut Editor, region: &mut Region, home: Id, heads: &FxHashSet<Id>) {
        edit.params(region.label).iter().for_each(|&param| self.homes[param] = home);
        for mut node in std::mem::take(&mut region.nodes) {
            match &mut node {
                Node::Inst(id) => {
                    self.reload_operands(edit, *id, &mut region.nodes);
                    self.homes[*id] = home;
                }
                Node::Construct(construct) => {
                    let short_exit = construct.short_exit(edit).map(|arm| construct.regions[arm].end);
                    for user in [construct.head]
                        .into_iter()
                        .chain(construct.regions.iter().map(|it| it.entry))
                        .chain(short_exit)
                    {
                        self.reload_operands(edit, user, &mut region.nodes);
                    }
                    let inner_home = if heads.contains(&construct.head) { construct.head } else { home };
                    construct
                        .regions
                        .iter_mut()
                        .for_each(|inner| self.reload_in(edit, inner, inner_home, heads));
                    self.is_closed[construct.head] = true;
                    edit.params(construct.merge).iter().for_each(|&param| self.homes[param] = home);
                }
                _ => {}
            }
            region.nodes.push(node);
        }
        let last_exit = region.split_off_last_exit(edit);
        self.reload_operands(edit, region.end, &mut region.nodes);
        region.nodes.extend(last_exit);
    }

    fn reload_operands(&mut self, edit: &mut Editor, user: Id, out: &mut Vec<Node>) {
        edit.change_operands(user, |edit, _, value| {
            self.is_closed[self.homes[value]].then(|| self.reload(edit, value, out))?
        });
    }

    fn reload(&mut self, edit: &mut Editor, value: Id, out: &mut Vec<Node>) -> Option<Id> {
        if edit.is_rounded_conversion(value) || !edit.is_plain(value) && can_be_rebuilt(edit, value) {
            let copy = edit.duplicate(value);
            self.reload_operands(edit, copy, out);
            out.push(Node::Inst(copy));
            return Some(copy);
        }
        if !edit.is_plain(value) {
            self.has_failed = true;
            return None;
        }
        if !self.variables[value].is_some() {
            self.variables[value] = edit.add_spill(edit.type_of(value), Id::NONE);
            self.declarations.push(self.variables[value]);
        }
        let load = edit.append(out, Id::NONE, View::Load { pointer: self.variables[value] });
        edit.pass_on_marks(value, load);
        Some(load)
    }

    fn store_in(&self, edit: &mut Editor, region: &mut Region) {
        let nodes = std::mem::take(&mut region.nodes);
        self.store(edit, edit.owned_args(region.label), &mut region.nodes);
        for node in nodes {
            let defined = node
                .construct()
                .map_or_else(|| node.inst().into_iter().collect(), |it| edit.owned_args(it.merge));
            region.nodes.push(node);
            self.store(edit, defined, &mut region.nodes);
        }
    }

    fn store(&self, edit: &mut Editor, values: Ids, out: &mut Vec<Node>) {
        for value in values.into_iter().filter(|&value| self.variables[value].is_some()) {
            edit.append(out, Id::NONE, View::Store { pointer: self.variables[value], value });
        }
    }
}
