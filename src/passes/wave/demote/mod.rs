//! Turns conditional kills into demotes, which can move above implicit-LOD samples.
//!
//! ```text
//! a = sample(); if c { kill }; out = a        =>     a = sample(); if c { demote }; out = a
//! ```
//!
//! A demoted lane runs on, so the kill can go only if all that follows it is known to be harmless.
//! Otherwise it stays, and hoisting sends a demote ahead of it.

mod hazards;

use crate::ir::{Construct, Editor, Function, Marks, Module, Node};
use crate::options::Pass;
use crate::passes::Context;
pub use hazards::is_defined;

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
}

fn killing_arm(module: &Module, construct: &Construct) -> Option<usize> {
    construct.only_arm(module).filter(|&arm| module.opcode(construct.regions[arm].end).is(Marks::TERMINATES))
}

fn demote_instead(edit: &mut Editor, construct: &mut Construct, arm: usize) {
    let region = &mut construct.regions[arm];
    region.nodes.push(Node::Inst(edit.add_demote(region.end)));
    region.end = edit.add_jump(region.end, construct.merge, &[]);
    edit.require_demotion();
}
