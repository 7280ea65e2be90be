//! Turns conditional kills into demotes, which can move above implicit-LOD samples.
//!
//! A demoted lane runs on, so the kill can go only if nothing after it relies on it: no loop that
//! the kill ended, no index that it kept in bounds. Otherwise a demote is put in front of the kill,
//! to be hoisted alone, and the kill still stops the lane where it did.

use spirv::{Capability, Op};

use super::discards::{Discard, Manner};
use crate::analysis::is_in_bounds;
use crate::binary;
use crate::ir::{Construct, Flags, Function, Id, Inst, Kind, Lanes, Module, Node, Region, Traits};
use crate::options::Pass;
use crate::passes::{Context, unroll};

const EXTENSION: &str = "SPV_EXT_demote_to_helper_invocation";

pub fn run(module: &mut Module, function: &mut Function, context: &Context) {
    let mut converter = Converter { module, context, hazard: Id::NONE, has_changed: false };
    converter.region(&mut function.body, false);
    let mut has_changed = converter.has_changed;
    let nodes = &mut function.body.nodes;
    for position in (0..nodes.len()).rev() {
        if let Some((condition, when)) = gains_from_demote(module, context, &nodes[..=position]) {
            let location = nodes[position].construct().map(|it| module[it.head].location).unwrap_or_default();
            let placeholder = module.add_unreachable();
            module[placeholder].location = location;
            let mut early = Construct::conditional_jump(module, condition, when, placeholder);
            demote_instead(module, &mut early, usize::from(!when));
            nodes.insert(position, early.into());
            has_changed = true;
        }
    }
    if has_changed {
        declare_capability(module);
    }
}

fn killing_arm(module: &Module, construct: &Construct) -> Option<usize> {
    construct
        .only_arm(module)
        .filter(|&arm| matches!(module[construct.regions[arm].end].op, Op::Kill | Op::TerminateInvocation))
}

/// The condition of the kill that `nodes` ends with, if a demote in its place would move further.
fn gains_from_demote(module: &Module, context: &Context, nodes: &[Node]) -> Option<(Id, bool)> {
    let (last, before) = nodes.split_last()?;
    let construct = last.construct()?;
    let arm = killing_arm(module, construct).filter(|&arm| construct.regions[arm].is_empty(module))?;
    let mut discard = Discard::at(module, context, last)?;
    let as_kill = discard.plan(module, context, before).crossed;
    discard.manner = Manner::DEMOTES;
    (discard.plan(module, context, before).crossed > as_kill)
        .then(|| (module.arg(construct.head, 0), arm == 0))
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

/// Walks backwards, so that it knows what follows each kill.
struct Converter<'a> {
    module: &'a mut Module,
    context: &'a Context<'a>,
    /// The nearest later instruction that a demoted lane must not run.
    hazard: Id,
    has_changed: bool,
}

impl Converter<'_> {
    fn region(&mut self, region: &mut Region, is_in_loop: bool) {
        for node in region.nodes.iter_mut().rev() {
            let construct = match node {
                Node::Inst(id) if self.is_harmless(*id) => continue,
                Node::Inst(id) => {
                    self.hazard = *id;
                    continue;
                }
                Node::Construct(construct) => construct,
            };
            if let Some(arm) = killing_arm(self.module, construct) {
                let (kill, hazard) = (construct.regions[arm].end, self.hazard);
                if is_in_loop || hazard.is_some() {
                    let guarded =
                        |it: &Module| hazard.get().map_or("its loop".into(), |hazard| it.describe(hazard));
                    self.context.declined(self.module, Pass::DiscardToDemote, kill, |it| {
                        format!("kept: it may guard {}", guarded(it))
                    });
                } else {
                    self.context
                        .applied(self.module, Pass::DiscardToDemote, kill, |_| "turned into a demote".into());
                    demote_instead(self.module, construct, arm);
                    self.has_changed = true;
                    construct.regions[arm]
                        .nodes
                        .split_last_mut()
                        .into_iter()
                        .flat_map(|it| it.1)
                        .for_each(|node| self.note_hazards(node));
                    continue;
                }
            }
            let is_loop = construct.kind == Kind::Loop;
            construct.regions.iter_mut().rev().for_each(|inner| self.region(inner, is_in_loop || is_loop));
            if is_loop && !unroll::has_fixed_bound(self.module, construct) {
                self.hazard = construct.head;
            }
        }
    }

    fn note_hazards(&mut self, node: &Node) {
        node.for_each_inst(&mut |id| {
            if !self.is_harmless(id) || self.module[id].op == Op::LoopMerge {
                self.hazard = id;
            }
        });
    }

    /// Whether a helper lane may run the instruction with any operands, and unseen by other lanes.
    fn is_harmless(&self, id: Id) -> bool {
        use Op::*;
        let (module, op) = (&*self.module, self.module[id].op);
        let effects = self.context.facts.effects(module, id);
        let is_sample = (ImageSampleImplicitLod..=ImageSampleProjDrefExplicitLod).contains(&op)
            || matches!(op, ImageGather | ImageDrefGather);
        match op {
            AccessChain | InBoundsAccessChain => is_in_bounds(module, id),
            Load | Store => effects.has(Traits::UNOBSERVED) && is_in_bounds(module, module.arg(id, 0)),
            FunctionCall => false,
            Variable
            | SampledImage
            | Image
            | ImageQuerySize
            | DemoteToHelperInvocation
            | Branch
            | BranchConditional => true,
            _ => {
                is_sample
                    || effects.lanes == Lanes::Derivative
                    || module[id].is(Flags::DEBUG)
                    || self.context.facts.may_speculate(module, id)
            }
        }
    }
}
