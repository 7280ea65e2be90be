//! Copies of code, for inlining and unrolling.

use super::{Construct, Id, IdMap, Module, Node, Region};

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

    pub fn inst(&mut self, module: &mut Module, id: Id) -> Id {
        if !id.is_some() {
            return id;
        }
        let copy = module.duplicate(id);
        for arg in module.args_mut(copy) {
            *arg = self.copies[*arg].get().unwrap_or(*arg);
        }
        self.copies[id] = copy;
        copy
    }

    pub fn label(&mut self, module: &mut Module, label: Id) -> Id {
        for param in module.owned_args(label) {
            self.inst(module, param);
        }
        self.inst(module, label)
    }

    pub fn node(&mut self, module: &mut Module, node: &Node) -> Node {
        let construct = match node {
            Node::Inst(id) => return Node::Inst(self.inst(module, *id)),
            Node::Construct(construct) => construct,
        };
        for label in construct.labels() {
            self.label(module, label);
        }
        let head = self.inst(module, construct.head);
        let regions = construct.regions.iter().map(|region| self.region(module, region)).collect();
        Construct { kind: construct.kind, head, merge: self.copies[construct.merge], regions }.into()
    }

    pub fn region(&mut self, module: &mut Module, region: &Region) -> Region {
        Region {
            label: self.copies[region.label],
            entry: self.inst(module, region.entry),
            selectors: region.selectors.clone(),
            nodes: region.nodes.iter().map(|node| self.node(module, node)).collect(),
            end: self.inst(module, region.end),
        }
    }
}
