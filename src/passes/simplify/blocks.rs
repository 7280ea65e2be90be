//! Removes blocks, which SPIR-V can only write as a switch with one case.
//!
//! ```text
//! block { a; if c { b; exit }; d }     =>     a; if c { b } else { d }
//! block { a; loop { if c { exit } } }  =>     a; loop { if c { break } }
//! ```
//!
//! The lanes that run each instruction stay the same, and they rejoin before the same code.

use super::{Prospect, Simplifier};
use crate::ir::{Construct, Editor, Id, Kind, Label, Module, Node, Nodes, Region};

/// With more early exits than this, the switch is smaller than nested selections.
const MAX_GUARDS: usize = 3;
/// A block with more early exits than this stays a switch, since drivers make worse code of the nest.
const MAX_BLOCK_GUARDS: usize = 1;

impl Simplifier<'_> {
    /// For a switch with one case, or a loop that never repeats.
    pub(super) fn finish_as_blocks(&mut self, mut construct: Construct) -> Option<Id> {
        construct.regions.retain(|region| !self.jumps_to(region.label).is_empty());
        let is_plain = matches!(&construct.regions[..], [only] if self.edit.params(only.label).is_empty());
        let block = self.edit.sequence(construct.merge, construct.regions);
        if is_plain {
            return self.finish_block(block);
        }
        self.prospect.raise(Prospect::Good);
        self.keep(Box::new(block))
    }

    pub(super) fn nest_early_exits(&mut self, arm: &mut Region, merge: Label) {
        if can_nest(self.edit, &arm.nodes, arm.end, merge, MAX_GUARDS) {
            nest(self.edit, arm, merge);
        }
    }

    pub(super) fn finish_block(&mut self, mut block: Construct) -> Option<Id> {
        let merge = block.merge;
        let jumps = self.jumps_to(merge);
        let [region] = &mut block.regions[..] else { unreachable!("a block has one region") };
        if jumps.iter().all(|&jump| jump == region.end) {
            self.out.append(&mut region.nodes);
            return jumps.is_empty().then_some(region.end);
        }
        if !can_nest(self.edit, &region.nodes, region.end, merge, MAX_BLOCK_GUARDS) {
            return self.keep(Box::new(block));
        }
        nest(self.edit, region, merge);
        self.edit.bind_params(region.end);
        self.edit
            .jump_values(region.end)
            .iter()
            .for_each(|&param| self.defined_at[param] = self.dominance.here());
        self.out.append(&mut region.nodes);
        self.prospect.raise(Prospect::Slight);
        None
    }
}

fn jumps_out(module: &Module, node: &Node, label: Label) -> bool {
    node.construct()
        .is_some_and(|it| it.regions.iter().any(|region| region.count_jumps_to(module, label) > 0))
}

/// For an `If` that goes on only through an empty arm, the position of that arm.
fn idle_arm(module: &Module, construct: &Construct) -> Option<usize> {
    let busy = construct.only_arm(module)?;
    (construct.regions[busy].count_jumps_to(module, construct.merge) == 0).then_some(1 - busy)
}

/// Whether [`nest`] can leave the region's end as its only jump to `label`.
fn can_nest(module: &Module, nodes: &[Node], end: Id, label: Label, guards: usize) -> bool {
    let Some(position) = nodes.iter().position(|node| jumps_out(module, node, label)) else { return true };
    let (Node::Construct(construct), rest) = (&nodes[position], &nodes[position + 1..]) else { return false };
    let can_nest_arm = |arm: &Region| can_nest(module, &arm.nodes, arm.end, label, guards - 1);
    if is_trailing(module, rest, end, label) {
        return construct.kind != Kind::If || guards > 0 && construct.regions.iter().all(can_nest_arm);
    }
    guards > 0
        && idle_arm(module, construct).is_some_and(|idle| {
            can_nest_arm(&construct.regions[1 - idle]) && can_nest(module, rest, end, label, guards - 1)
        })
}

/// Whether nothing can happen between a construct and the label.
fn is_trailing(module: &Module, rest: &[Node], end: Id, label: Label) -> bool {
    !rest.has_code() && (module.target(end) == Some(label) || module.is_unreachable(end))
}

fn nest(edit: &mut Editor, region: &mut Region, label: Label) {
    let Some(position) = region.nodes.iter().position(|node| jumps_out(edit, node, label)) else { return };
    let rest = region.nodes.split_off(position + 1);
    let Node::Construct(construct) = &mut region.nodes[position] else { return };
    if is_trailing(edit, &rest, region.end, label) {
        bypass_merge(edit, construct, region.end);
    } else if let Some(idle) = idle_arm(edit, construct) {
        construct.regions[idle] = Region::new(rest, region.end);
    } else {
        return region.nodes.extend(rest);
    }
    construct.merge = edit.add_label_like(label);
    for inner in &mut construct.regions {
        edit.redirect(inner, label, construct.merge);
        if construct.kind == Kind::If {
            nest(edit, inner, construct.merge);
        }
    }
    region.end = edit.add_forwarding_jump(region.end, construct.merge, label);
}

/// Makes each jump to the construct's merge do what `next`, which is all that follows the merge, does.
fn bypass_merge(edit: &mut Editor, construct: &mut Construct, next: Id) {
    edit.refresh(next);
    for region in &mut construct.regions {
        region.for_each_region_mut(&mut |region| {
            if edit.target(region.end) == Some(construct.merge) {
                let jump = std::mem::replace(&mut region.end, edit.duplicate(next));
                edit.change_operands(region.end, |edit, _, old| {
                    Some(edit.bindings(jump).find(|it| it.0 == old)?.1)
                });
            }
        });
    }
}
