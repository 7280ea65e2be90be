//! Keeps one of each instruction that costs nothing, such as an extract, right after its last operand.
//!
//! All operands dominate both twins, and so does the place after the last of them.

use crate::analysis::Twins;
use crate::ir::{Editor, Extent, Id, IdLists, IdMap, Module, Node, Point, Region};
use crate::options::Pass;
use crate::passes::{Context, cost};

pub fn run(edit: &mut Editor, body: &mut Region, context: &Context, extent: Extent, size: usize) {
    let (mut twins, mut floating, mut is_floating) =
        (Twins::with_capacity(size / 4), Vec::new(), IdMap::<bool>::new(extent));
    let mut is_defined = IdMap::<bool>::new(extent);
    body.for_each_inst(&mut |id| {
        is_defined[id] = true;
        edit.bindings(id).for_each(|(param, _)| is_defined[param] = true);
        if !cost::is_free(edit, id) || edit.resolve(id) != id {
            return;
        }
        edit.refresh(id);
        if context.facts.may_speculate(edit, id)
            && let Some(twin) = twins.find_or_insert(edit, id, (Point::default(), ()), |_, ()| true)
        {
            context.count(Pass::ShareBranches);
            edit.replace(id, twin);
            floating.extend((!std::mem::replace(&mut is_floating[twin], true)).then_some(twin));
        }
    });
    if floating.is_empty() {
        return;
    }
    let mut placer =
        Placer { module: edit, is_floating, waiting: IdLists::default(), missing: IdMap::default() };
    let mut start = Vec::new();
    for &id in floating.iter().rev() {
        for &operand in edit.args(id).iter().filter(|&&it| is_defined[it]) {
            placer.waiting.push(operand, id);
            placer.missing[id] += 1;
        }
    }
    for id in floating.into_iter().filter(|&id| placer.missing[id] == 0).collect::<Vec<_>>() {
        start.push(Node::Inst(id));
        placer.release(id, &mut start);
    }
    placer.region(body, start);
}

struct Placer<'a> {
    module: &'a Module,
    is_floating: IdMap<bool>,
    /// The floating users of each value, and how many of their operands are still to come.
    waiting: IdLists,
    missing: IdMap<u32>,
}

impl Placer<'_> {
    fn region(&mut self, region: &mut Region, mut out: Vec<Node>) {
        out.reserve(region.nodes.len());
        self.module.params(region.label).iter().for_each(|&it| self.release(it, &mut out));
        for mut node in std::mem::take(&mut region.nodes) {
            match node {
                Node::Inst(id) if self.is_floating[id] => {}
                Node::Inst(id) => {
                    out.push(node);
                    self.release(id, &mut out);
                }
                Node::Construct(ref mut construct) => {
                    construct.regions.iter_mut().for_each(|inner| self.region(inner, Vec::new()));
                    let merge = construct.merge;
                    out.push(node);
                    self.module.params(merge).iter().for_each(|&it| self.release(it, &mut out));
                }
                Node::Debug(_) => out.push(node),
            }
        }
        region.nodes = out;
    }

    /// Places what has waited only for this value.
    #[inline]
    fn release(&mut self, mut value: Id, out: &mut Vec<Node>) {
        let mut next = out.len();
        loop {
            for user in self.waiting.get(value) {
                self.missing[user] -= 1;
                out.extend((self.missing[user] == 0).then_some(Node::Inst(user)));
            }
            let Some(placed) = out.get(next).and_then(Node::inst) else { return };
            (value, next) = (placed, next + 1);
        }
    }
}
