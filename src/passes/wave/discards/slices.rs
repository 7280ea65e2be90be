//! Copies of a construct that hold only its discards, and can therefore move where it cannot.
//!
//! ```text
//! if c { d = test(); if d { demote }; out = lit }     =>     if c { d = test(); if d { demote } }; if c { out = lit }
//! if c { if d { kill } }                              =>     if c { if d { demote } }; if c { if d { kill } }
//! ```
//!
//! The copy is of each region's *lead*: the pure code at its start, up to the last discard there. It runs just
//! what the same lane would have run next, so nothing is speculated.

use super::MAX_DISCARD_SIZE;
use super::profile::{Manner, Profile, is_discard, manner_of};
use crate::ir::{Cloner, Construct, Editor, Kind, Module, Node, Nodes, Region};
use crate::passes::Context;

pub struct Slice {
    pub node: Node,
    pub source: Source,
}

/// What the copy stands for.
pub enum Source {
    /// The whole construct, which goes.
    Whole,
    /// The discards in the lead of each region, which go.
    Leads(Vec<Lead>),
    /// Its kills, as demotes. They stay too, since they may guard what follows.
    Kills,
}

#[derive(Clone, Copy, Default)]
pub struct Lead {
    length: usize,
    /// It is the whole region, and that ends in a kill.
    has_end: bool,
}

pub fn leads(edit: &mut Editor, context: &Context, construct: &Construct) -> Option<Slice> {
    let leads = find_leads(edit, context, construct, false)?;
    Some(Slice { node: copy_leads(edit, construct, &leads).into(), source: Source::Leads(leads) })
}

/// A lane that is demoted in the copy leaves it at once, so that it runs nothing that the kill guarded.
pub fn demotes(edit: &mut Editor, context: &Context, node: &Node, is_whole: bool) -> Option<Slice> {
    let construct = node.construct()?;
    let copy = match find_leads(edit, context, construct, true) {
        Some(leads) => copy_leads(edit, construct, &leads).into(),
        None if is_whole => Cloner::default().node(edit, node),
        None => return None,
    };
    let out = edit.add_label(&[]);
    let (mut whole, mut has_kill) = (Region::new(vec![copy], edit.add_jump(construct.head, out, &[])), false);
    whole.for_each_region_mut(&mut |region| {
        if is_discard(edit, region.end) {
            region.nodes.push(Node::Inst(edit.add_demote(region.end)));
            (region.end, has_kill) = (edit.add_jump(region.end, out, &[]), true);
        }
    });
    has_kill.then(|| Slice { node: edit.block(out, whole.nodes, whole.end).into(), source: Source::Kills })
}

/// Takes out of the construct the discards that its copy now does.
pub fn remove_discards(edit: &mut Editor, construct: &mut Construct, leads: &[Lead]) {
    for (region, lead) in construct.regions.iter_mut().zip(leads) {
        if lead.has_end {
            (region.nodes, region.end) = (Vec::new(), edit.add_unreachable());
        } else {
            region.nodes.extract_if(..lead.length, |node| is_removable_discard(edit, node)).for_each(drop);
        }
    }
}

/// Nothing after it can use a value of such a node. Any other stays, and discards a second time.
fn is_removable_discard(module: &Module, node: &Node) -> bool {
    let mut discards = false;
    node.for_each_inst(&mut |id| discards |= is_discard(module, id));
    discards && node.construct().is_none_or(|it| it.only_arm(module).is_some())
}

fn find_leads(
    module: &Module,
    context: &Context,
    construct: &Construct,
    as_demotes: bool,
) -> Option<Vec<Lead>> {
    if construct.kind == Kind::Loop {
        return None;
    }
    let lead = |(position, region): (usize, &Region)| {
        let is_fallen_into = construct.kind == Kind::Switch
            && position > 0
            && construct.regions[position - 1].count_jumps_to(module, region.label) > 0;
        let is_enterable = !is_fallen_into && module.params(region.label).is_empty();
        if is_enterable { find_lead(module, context, region, as_demotes) } else { Lead::default() }
    };
    let leads: Vec<Lead> = construct.regions.iter().enumerate().map(lead).collect();
    let has_discard = leads.iter().any(|it| it.length > 0 || it.has_end);
    (has_discard && !leads.iter().all(|it| it.has_end)).then_some(leads)
}

fn find_lead(module: &Module, context: &Context, region: &Region, as_demotes: bool) -> Lead {
    // What stays behind will run after the copy, so a derivative there ends the lead for a kill.
    let (mut lead, mut size, mut needs_neighbours) = (Lead::default(), 0, false);
    for (position, node) in region.nodes.iter().enumerate() {
        let profile = Profile::of(module, context, node);
        size += profile.size;
        needs_neighbours |=
            profile.obstacle_to(Manner::TERMINATES).is_some() && !is_removable_discard(module, node);
        let is_barred = needs_neighbours && !as_demotes && profile.manner.contains(Manner::TERMINATES);
        if !profile.is_pure || size > MAX_DISCARD_SIZE || is_barred {
            return lead;
        }
        lead.length = if profile.discards.is_empty() { lead.length } else { position + 1 };
    }
    let has_end = !manner_of(module, region.end).is_empty() && !module.is_opaque(region.end);
    if has_end { Lead { length: region.nodes.len(), has_end } } else { lead }
}

fn copy_leads(edit: &mut Editor, construct: &Construct, leads: &[Lead]) -> Construct {
    let (head, merge, mut cloner) = (edit.duplicate(construct.head), edit.add_label(&[]), Cloner::default());
    let copy = |(region, lead): (&Region, &Lead)| {
        let nodes = region.nodes[..lead.length].code().map(|node| cloner.node(edit, node)).collect();
        let end = if lead.has_end { edit.duplicate(region.end) } else { edit.add_jump(head, merge, &[]) };
        let mut copy = Region { selectors: region.selectors.clone(), ..Region::new(nodes, end) };
        if construct.kind == Kind::Switch {
            copy.label = edit.add_label(&[]);
            copy.entry = edit.add_jump(head, copy.label, &[]);
        }
        copy
    };
    Construct {
        kind: construct.kind,
        head,
        merge,
        regions: construct.regions.iter().zip(leads).map(copy).collect(),
    }
}
