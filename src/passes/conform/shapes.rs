//! Gives each construct a shape that SPIR-V has, by adding blocks. No path through the code changes.

use rustc_hash::FxHashSet;

use crate::ir::{Construct, Editor, Id, IdMap, Kind, Label, Module, Nodes, Region};

pub fn repair(edit: &mut Editor, body: &mut Region) {
    let mut jumps = IdMap::<usize>::default();
    body.for_each_region(&mut |region| {
        edit.target(region.end).into_iter().for_each(|label| jumps[label] += 1)
    });
    body.for_each_region_mut(&mut |region| {
        for construct in region.constructs_mut() {
            let ends_at = |regions: &[Region], label| {
                regions.iter().filter(|it| edit.target(it.end) == Some(label)).count()
            };
            let is_only_from_end = |[case, next]: &[Region; 2]| {
                jumps[next.label] == ends_at(std::slice::from_ref(case), next.label)
            };
            match construct.kind {
                Kind::If if jumps[construct.merge] == ends_at(&construct.regions, construct.merge) => {}
                Kind::Switch if construct.regions.array_windows().all(is_only_from_end) => {}
                Kind::If => {
                    construct.regions.iter_mut().for_each(|arm| leave_only_at_end(edit, arm, construct.merge))
                }
                Kind::Switch => {
                    for position in 1..construct.regions.len() {
                        let next = construct.regions[position].label;
                        leave_only_at_end(edit, &mut construct.regions[position - 1], next);
                    }
                }
                Kind::Loop if !has_legal_continuing(edit, construct) => {
                    move_continuing_into_body(edit, construct)
                }
                Kind::Loop | Kind::Block => {}
            }
        }
    });
}

/// Only a loop or a switch can be left from inside a nested construct.
fn leave_only_at_end(edit: &mut Editor, region: &mut Region, label: Label) {
    if region.count_jumps_to(edit, label) > usize::from(edit.target(region.end) == Some(label)) {
        let merge = edit.add_label_like(label);
        edit.redirect(region, label, merge);
        region.nodes = vec![edit.block(merge, std::mem::take(&mut region.nodes), region.end).into()];
        region.end = edit.add_forwarding_jump(region.end, merge, label);
    }
}

/// Every path through a continuing region must come to one last branch, which repeats or breaks.
fn has_legal_continuing(module: &Module, construct: &Construct) -> bool {
    let (start, continuing) = (construct.body().label, construct.continuing());
    let last = continuing.nodes.last_construct();
    let exit = last.and_then(|(_, last)| Some(last.regions[last.short_exit(module)?].end));
    let targets = [module.target(continuing.end), exit.and_then(|exit| module.target(exit))];
    let has_final_exit =
        targets == [Some(start), Some(construct.merge)] || targets == [Some(construct.merge), Some(start)];
    let mut inside = FxHashSet::default();
    let mut ways_out = 0;
    continuing.for_each_region(&mut |region| {
        inside.extend(region.constructs().flat_map(Construct::labels));
        ways_out += usize::from(module.target(region.end).is_none_or(|label| !inside.contains(&label)));
    });
    if has_final_exit { ways_out == 2 } else { ways_out == 1 && targets[0] == Some(start) }
}

fn move_continuing_into_body(edit: &mut Editor, construct: &mut Construct) {
    let [body, continuing] = construct.body_and_continuing();
    let label = edit.add_label_like(body.label);
    let mut back_edge = edit.add_forwarding_jump(Id::NONE, label, body.label);
    if body.count_jumps_to(edit, continuing.label) > 0 {
        edit.redirect(continuing, body.label, label);
        let first = edit.block(continuing.label, std::mem::take(&mut body.nodes), body.end);
        body.nodes.push(first.into());
        body.nodes.append(&mut continuing.nodes);
        body.end = continuing.end;
    }
    // A back edge must be written even if nothing reaches it.
    if body.count_jumps_to(edit, label) == 0 {
        edit.retain_params(label, |_| false);
        back_edge = edit.add_forwarding_jump(Id::NONE, body.label, body.label);
    }
    *continuing = Region { label, ..Region::new(Vec::new(), back_edge) };
}
