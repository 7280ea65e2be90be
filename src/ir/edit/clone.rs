//! Copies of code, for inlining and unrolling.

use super::Editor;
use crate::ir::{Construct, Id, IdMap, Label, Node, Region};

/// Copies code, giving everything defined in it a new id. Copying the same code again makes a
/// further copy, which later uses then refer to.
#[derive(Default)]
pub struct Cloner {
    copies: IdMap<Id>,
}

impl Cloner {
    /// Makes the copies use `new` where the original uses `old`.
    pub fn substitute(&mut self, old: Id, new: Id) {
        self.copies[old] = new;
    }

    pub fn inst(&mut self, edit: &mut Editor, id: Id) -> Id {
        if !id.is_some() {
            return id;
        }
        let copy = edit.duplicate(id);
        for arg in edit.raw().args_mut(copy) {
            *arg = self.copies[*arg].get().unwrap_or(*arg);
        }
        self.copies[id] = copy;
        copy
    }

    pub fn label(&mut self, edit: &mut Editor, label: Label) -> Label {
        for param in edit.owned_args(label) {
            self.inst(edit, param);
        }
        Label(self.inst(edit, label.0))
    }

    pub fn node(&mut self, edit: &mut Editor, node: &Node) -> Node {
        let construct = match node {
            Node::Inst(id) => return Node::Inst(self.inst(edit, *id)),
            Node::Debug(id) => return Node::Debug(self.inst(edit, *id)),
            Node::Construct(construct) => construct,
        };
        for label in construct.labels() {
            self.label(edit, label);
        }
        let head = self.inst(edit, construct.head);
        let regions = construct.regions.iter().map(|region| self.region(edit, region)).collect();
        Construct { kind: construct.kind, head, merge: Label(self.copies[construct.merge]), regions }.into()
    }

    pub fn region(&mut self, edit: &mut Editor, region: &Region) -> Region {
        Region {
            label: Label(self.copies[region.label]),
            entry: self.inst(edit, region.entry),
            selectors: region.selectors.clone(),
            nodes: region.nodes.iter().map(|node| self.node(edit, node)).collect(),
            end: self.inst(edit, region.end),
        }
    }
}
