//! Keeps debug nodes true while the code around them changes.

use spirv::Op;

use super::Editor;
use crate::ir::debug::DEBUG_SUBJECT;
use crate::ir::{
    DebugOp, Dominance, Flags, Function, Id, IdLists, IdMap, Ids, Inst, Module, Node, Point, Region,
};

fn debug_inst(module: &Module, sibling: Id) -> Inst {
    Inst::new(Op::ExtInst, module[sibling].ty)
        .interleaved(0b10)
        .flagged(module[sibling].flags & Flags::STRIPPABLE)
}

/// Creates an instruction of the same debug set as `sibling`, without placing it.
pub(super) fn add_debug(module: &mut Module, sibling: Id, op: DebugOp, operands: &[Id]) -> Id {
    let args: Ids = std::iter::once(module.arg(sibling, 0)).chain(operands.iter().copied()).collect();
    module.add(debug_inst(module, sibling), &args, &[op as u32])
}

impl Editor {
    /// The `DebugInfoNone` of the same set as `sibling`, declared if it is new.
    pub fn no_debug_information(&mut self, sibling: Id) -> Id {
        let (inst, set) = (debug_inst(self, sibling), self.arg(sibling, 0));
        self.0.intern(inst, &[set], &[DebugOp::DebugInfoNone as u32])
    }

    /// A node which says that the variable of `declare`, or its member at `path`, now has `value`.
    pub fn debug_value(&mut self, origin: Id, declare: Id, value: Id, path: &[Id]) -> Node {
        let mut operands = Ids::from_slice(&self.args(declare)[1..]);
        operands[DEBUG_SUBJECT - 1] = value;
        operands.extend_from_slice(path);
        let id = add_debug(self.raw(), declare, DebugOp::DebugValue, &operands);
        self.0[id].location = self[origin].location;
        Node::Debug(id)
    }

    /// Removes the debug nodes that name a value which `is_gone` accepts.
    pub fn stop_telling_of(&mut self, body: &mut Region, is_gone: impl Fn(&Module, Id) -> bool) {
        if self.has_debug_nodes {
            let tells = |id: Id| self.args(id).iter().any(|&arg| is_gone(self, arg));
            body.for_each_region_mut(&mut |it| {
                it.nodes.retain(|node| !matches!(*node, Node::Debug(id) if tells(id)))
            });
        }
    }

    /// Moves instructions down to the starts of regions, each with the debug nodes that tell of it.
    /// `arrivals` has a list for `body` and for each region inside it, in program order.
    pub fn move_down(&mut self, function: &mut Function, arrivals: &[Vec<Id>]) {
        let (extent, body) = (self.extent_for(function), self.body(function));
        let (mut has_moved, mut tellers) = (IdMap::<bool>::new(extent), IdLists::default());
        arrivals.iter().flatten().for_each(|&id| has_moved[id] = true);
        if self.has_debug_nodes {
            body.for_each_inst_and_debug(&mut |id| {
                let mut locals = self.args(id).iter().filter(|&&arg| !self.is_global(arg));
                // One that names another local value too might lose that one's dominance.
                if self.is_debug(id) && locals.clone().any(|&arg| has_moved[arg]) {
                    has_moved[id] = true;
                    let first = *locals.next().expect("one of them has moved");
                    if locals.all(|&other| other == first) {
                        tellers.push(first, id);
                    }
                }
            });
        }
        fn rebuild(region: &mut Region, has_moved: &IdMap<bool>, next: &mut dyn FnMut() -> Vec<Node>) {
            region.nodes.retain(|node| !matches!(*node, Node::Inst(id) | Node::Debug(id) if has_moved[id]));
            let arrived = next();
            if !arrived.is_empty() {
                region.nodes.splice(0..0, arrived);
            }
            region
                .constructs_mut()
                .flat_map(|it| &mut it.regions)
                .for_each(|inner| rebuild(inner, has_moved, next));
        }
        let with_tellers = |&id: &Id| std::iter::once(Node::Inst(id)).chain(tellers.get(id).map(Node::Debug));
        let mut lists = arrivals.iter();
        rebuild(body, &has_moved, &mut || {
            lists.next().into_iter().flatten().flat_map(with_tellers).collect()
        });
    }

    /// A `DebugValue` whose value has been removed says that the value is undefined. Any other debug
    /// node that names something which it cannot see is removed.
    pub(super) fn mend_debug_nodes(&mut self, function: &mut Function) {
        let extent = self.extent_for(function);
        let mut is_placed = IdMap::<bool>::new(extent);
        function.body.for_each_inst(&mut |id| is_placed[id] = true);
        for construct in function.body.constructs() {
            construct.for_each_param(self, |param| is_placed[param] = true);
        }
        let mut mender =
            Mender { edit: self, is_placed, dominance: Dominance::default(), defined_at: IdMap::new(extent) };
        mender.define(&function.params);
        mender.region(&mut function.body);
    }
}

struct Mender<'a> {
    edit: &'a mut Editor,
    is_placed: IdMap<bool>,
    dominance: Dominance,
    defined_at: IdMap<Option<Point>>,
}

impl Mender<'_> {
    fn define(&mut self, values: &[Id]) {
        values.iter().for_each(|&value| self.defined_at[value] = Some(self.dominance.here()));
    }

    fn region(&mut self, region: &mut Region) {
        region.nodes.retain_mut(|node| {
            match node {
                Node::Debug(id) => return self.mend(*id),
                Node::Inst(id) => self.define(&[*id]),
                Node::Construct(construct) => {
                    let head = self.dominance.here();
                    construct
                        .regions
                        .iter()
                        .filter(|it| it.entry.is_some())
                        .for_each(|it| self.dominance.jump(it.label));
                    for inner in &mut construct.regions {
                        self.dominance.arrive(inner.label, head);
                        self.define(&self.edit.owned_args(inner.label));
                        self.region(inner);
                    }
                    self.dominance.arrive(construct.merge, head);
                    self.define(&self.edit.owned_args(construct.merge));
                }
            }
            true
        });
        self.edit.target(region.end).into_iter().for_each(|label| self.dominance.jump(label));
    }

    /// Returns whether the node stays.
    fn mend(&mut self, id: Id) -> bool {
        let (subject, edit) = (self.edit.debug_subject(id), &mut *self.edit);
        let is_parameter = edit[subject].op == Op::FunctionParameter;
        if edit.declares_variable(id) {
            if !edit.is_variable(subject) && !is_parameter {
                return false;
            }
        } else if !self.is_placed[subject]
            && !edit.is_global(subject)
            && !is_parameter
            && edit.is_plain(subject)
        {
            let unknown = edit.undef(edit[subject].ty);
            edit.0.args_mut(id)[DEBUG_SUBJECT] = unknown;
        }
        let is_visible = |arg: Id| self.defined_at[arg].is_some_and(|point| self.dominance.dominates(point));
        edit.args(id).iter().all(|&arg| edit.is_global(arg) || is_visible(arg))
    }
}
