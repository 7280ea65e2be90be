//! Brings other ways of writing a discard into the form `if c { discard }`.
//!
//! ```text
//! if c { out = 0; kill }                     =>     if c { kill }
//! if keep { out = lit; return }; kill        =>     if !keep { kill }; out = lit; return
//! ```
//!
//! In the second, only the lanes that skipped the branch came to what followed it, so the same lanes run everything.

use super::profile::{Profile, is_discard, manner_of};
use crate::ir::{Editor, Function, Module, Node, Region};
use crate::options::Pass;
use crate::passes::Context;

/// Returns whether anything has changed.
pub fn run(edit: &mut Editor, function: &mut Function, context: &Context) -> bool {
    let mut has_changed = false;
    edit.body(function).for_each_region_mut(&mut |region| {
        if drop_futile_work(edit, context, region) | turn_around(edit, region).is_some() {
            context.count(Pass::HoistDiscards);
            has_changed = true;
        }
    });
    has_changed
}

/// What a final kill could move above would never run.
fn drop_futile_work(module: &Module, context: &Context, region: &mut Region) -> bool {
    let manner = manner_of(module, region.end);
    if manner.is_empty() || module.is_opaque(region.end) {
        return false;
    }
    let mut has_dropped = false;
    while let Some(position) = region.nodes.iter().rposition(|node| !matches!(node, Node::Debug(_)))
        && let Node::Inst(_) = region.nodes[position]
        && Profile::of(module, context, &region.nodes[position]).obstacle_to(manner).is_none()
    {
        region.nodes.truncate(position);
        has_dropped = true;
    }
    has_dropped
}

fn turn_around(edit: &mut Editor, region: &mut Region) -> Option<()> {
    let position = region.nodes.iter().rposition(|node| node.construct().is_some())?;
    let discards = |nodes: &[Node], end| {
        is_discard(edit, end) || nodes.iter().filter_map(Node::inst).any(|id| is_discard(edit, id))
    };
    if edit.target(region.end).is_some() || !discards(&region.nodes[position + 1..], region.end) {
        return None;
    }
    let construct = region.nodes[position].construct()?;
    let busy = construct.only_arm(edit)?;
    let arm = &construct.regions[busy];
    let leaves = edit.is_return(arm.end) || edit.target(arm.end).is_some_and(|it| it != construct.merge);
    if !leaves || discards(&arm.nodes, arm.end) || arm.count_jumps_to(edit, construct.merge) > 0 {
        return None;
    }
    let tail = Region::new(region.nodes.split_off(position + 1), region.end);
    let Some(Node::Construct(construct)) = region.nodes.last_mut() else { unreachable!("it was just found") };
    let idle = std::mem::replace(&mut construct.regions[1 - busy], tail);
    let Region { nodes, end, .. } =
        std::mem::replace(&mut construct.regions[busy], Region::new(Vec::new(), idle.end));
    region.nodes.extend(nodes);
    region.end = end;
    Some(())
}
