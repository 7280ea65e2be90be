//! Turns conditional kills into demotes, which can move above implicit-LOD samples.
//!
//! ```text
//! a = sample(); if c { kill }; out = a        =>     a = sample(); if c { demote }; out = a
//! a = sample(); if c { kill }; out = b[i]     =>     a = sample(); if c { demote }; if c { kill }; out = b[i]
//! ```
//!
//! A demoted lane runs on, so the kill can go only if all that follows it is known to be harmless.
//! Otherwise a demote is put in front of the kill, to be hoisted alone. The lane then runs just the
//! code that it ran before, and the kill still stops it where it did.

mod hazards;

use rustc_hash::FxHashMap;
use spirv::Capability;

use super::discards::{Manner, Trail};
use crate::ir::{Construct, Editor, Function, Id, Marks, Module, Node, Opcode, Type, View};
use crate::options::Pass;
use crate::passes::Context;

pub fn run(edit: &mut Editor, function: &mut Function, context: &Context) {
    let hazards = hazards::find(edit, context, function.body());
    if hazards.is_empty() {
        return;
    }
    edit.body(function).for_each_region_mut(&mut |region| {
        for construct in region.constructs_mut() {
            let Some(arm) = killing_arm(edit, construct) else { continue };
            let kill = construct.regions[arm].end;
            if let Some(hazard) = hazards[&kill].get() {
                context.declined(edit, Pass::DiscardToDemote, kill, |it| {
                    format!("kept: it may guard {}", it.describe(hazard))
                });
            } else {
                context.applied(edit, Pass::DiscardToDemote, kill, |_| "turned into a demote".into());
                demote_instead(edit, construct, arm);
            }
        }
    });
    put_demotes_ahead(edit, function, context, &hazards);
}

fn killing_arm(module: &Module, construct: &Construct) -> Option<usize> {
    construct.only_arm(module).filter(|&arm| module.opcode(construct.regions[arm].end).is(Marks::TERMINATES))
}

/// For a branch that only kills, the position of the arm that does.
fn bare_killing_arm(module: &Module, node: &Node) -> Option<usize> {
    let construct = node.construct()?;
    killing_arm(module, construct).filter(|&arm| construct.regions[arm].is_empty())
}

/// Adds a demote wherever it would move further than the kill that stays.
fn put_demotes_ahead(
    edit: &mut Editor,
    function: &mut Function,
    context: &Context,
    hazards: &FxHashMap<Id, Id>,
) {
    let (extent, body) = (edit.extent_for(function), edit.body(function));
    let (mut trail, mut gaining_arms) = (Trail::new(edit, context, extent), Vec::new());
    for node in std::mem::take(&mut body.nodes) {
        let gains = |_: &usize| {
            let [as_demote, as_kill] = [Manner::DEMOTES, Manner::all()].map(|it| trail.plan(&node, it));
            as_demote.goes_further_than(&as_kill)
        };
        gaining_arms.push(bare_killing_arm(edit, &node).filter(gains));
        trail.push(node);
    }
    for (node, arm) in trail.finish().into_iter().zip(&gaining_arms) {
        if let (Some(construct), &Some(arm)) = (node.construct(), arm) {
            let kill = construct.regions[arm].end;
            context.applied(edit, Pass::DiscardToDemote, kill, |it| {
                format!("kept behind a demote: it may guard {}", it.describe(hazards[&kill]))
            });
            let placeholder = edit.build(construct.head, View::Unreachable);
            let mut early = edit.conditional_end(construct.condition(edit), arm == 0, placeholder);
            demote_instead(edit, &mut early, arm);
            body.nodes.push(early.into());
        }
        body.nodes.push(node);
    }
}

fn demote_instead(edit: &mut Editor, construct: &mut Construct, arm: usize) {
    let region = &mut construct.regions[arm];
    let demote = View::Apply { opcode: Opcode::DemoteToHelperInvocation, ty: Type::NONE, operands: &[] };
    edit.append(&mut region.nodes, region.end, demote);
    region.end = edit.add_jump(region.end, construct.merge, &[]);
    edit.require_capability(Capability::DemoteToHelperInvocation);
    if !edit.header.at_least(1, 6) {
        edit.require_extension("SPV_EXT_demote_to_helper_invocation");
    }
}
