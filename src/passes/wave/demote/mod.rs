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
use spirv::{Capability, Op};

use super::discards::{Manner, Trail};
use crate::binary;
use crate::ir::{Construct, Flags, Function, Id, Inst, Module, Node};
use crate::options::Pass;
use crate::passes::Context;

const EXTENSION: &str = "SPV_EXT_demote_to_helper_invocation";

pub fn run(module: &mut Module, function: &mut Function, context: &Context) {
    let hazards = hazards::find(module, context, &function.body);
    if hazards.is_empty() {
        return;
    }
    let mut has_changed = false;
    function.body.for_each_region_mut(&mut |region| {
        for construct in region.constructs_mut() {
            let Some(arm) = killing_arm(module, construct) else { continue };
            let kill = construct.regions[arm].end;
            if let Some(hazard) = hazards[&kill].get() {
                context.declined(module, Pass::DiscardToDemote, kill, |it| {
                    format!("kept: it may guard {}", it.describe(hazard))
                });
            } else {
                context.applied(module, Pass::DiscardToDemote, kill, |_| "turned into a demote".into());
                demote_instead(module, construct, arm);
                has_changed = true;
            }
        }
    });
    has_changed |= put_demotes_ahead(module, function, context, &hazards);
    if has_changed {
        declare_capability(module);
    }
}

fn killing_arm(module: &Module, construct: &Construct) -> Option<usize> {
    construct
        .only_arm(module)
        .filter(|&arm| matches!(module[construct.regions[arm].end].op, Op::Kill | Op::TerminateInvocation))
}

/// For a branch that only kills, the position of the arm that does.
fn bare_killing_arm(module: &Module, node: &Node) -> Option<usize> {
    let construct = node.construct()?;
    killing_arm(module, construct).filter(|&arm| construct.regions[arm].is_empty(module))
}

/// Adds a demote wherever it would move further than the kill that stays. Returns whether there was any.
fn put_demotes_ahead(
    module: &mut Module,
    function: &mut Function,
    context: &Context,
    hazards: &FxHashMap<Id, Id>,
) -> bool {
    let (mut trail, mut gaining_arms) = (Trail::new(module, context, function), Vec::new());
    for node in std::mem::take(&mut function.body.nodes) {
        let gains = |_: &usize| {
            let [as_demote, as_kill] = [Manner::DEMOTES, Manner::all()].map(|it| trail.plan(&node, it));
            as_demote.goes_further_than(&as_kill)
        };
        gaining_arms.push(bare_killing_arm(module, &node).filter(gains));
        trail.push(node);
    }
    for (node, arm) in trail.finish().into_iter().zip(&gaining_arms) {
        if let (Some(construct), &Some(arm)) = (node.construct(), arm) {
            let kill = construct.regions[arm].end;
            context.applied(module, Pass::DiscardToDemote, kill, |it| {
                format!("kept behind a demote: it may guard {}", it.describe(hazards[&kill]))
            });
            let placeholder = module.add_unreachable();
            module[placeholder].location = module[construct.head].location;
            let condition = module.arg(construct.head, 0);
            let mut early = Construct::conditional_jump(module, condition, arm == 0, placeholder);
            demote_instead(module, &mut early, arm);
            function.body.nodes.push(early.into());
        }
        function.body.nodes.push(node);
    }
    gaining_arms.iter().any(Option::is_some)
}

fn demote_instead(module: &mut Module, construct: &mut Construct, arm: usize) {
    let region = &mut construct.regions[arm];
    let location = module[region.end].location;
    region.nodes.push(Node::Inst(module.add(
        Inst::new(Op::DemoteToHelperInvocation, Id::NONE).at(location),
        &[],
        &[],
    )));
    region.end = module.add_jump(construct.merge, &[], location);
}

fn declare_capability(module: &mut Module) {
    if !module.has_capability(Capability::DemoteToHelperInvocation) {
        module.capabilities.push(Capability::DemoteToHelperInvocation);
    }
    if !module.header.at_least(1, 6)
        && !module.extensions.iter().any(|&it| binary::string(module.literals(it)) == EXTENSION)
    {
        let extension = module.add(
            Inst::new(Op::Extension, Id::NONE).flagged(Flags::GLOBAL),
            &[],
            &binary::string_words(EXTENSION),
        );
        module.extensions.push(extension);
    }
}
