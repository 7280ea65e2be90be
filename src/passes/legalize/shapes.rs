//! Gives each construct a shape that SPIR-V has, by adding blocks. No path through the code changes.

use rustc_hash::FxHashSet;
use spirv::Op;

use crate::ir::{Construct, Id, IdMap, Inst, Kind, Location, Module, Node, Region, Selector};

pub fn repair(module: &mut Module, body: &mut Region) {
    let mut jumps = IdMap::<usize>::default();
    body.for_each_region(&mut |region| {
        module.target(region.end).into_iter().for_each(|label| jumps[label] += 1)
    });
    body.for_each_region_mut(&mut |region| {
        for construct in region.constructs_mut() {
            let ends_at = |regions: &[Region], label| {
                regions.iter().filter(|it| module.target(it.end) == Some(label)).count()
            };
            let is_only_from_end =
                |pair: &[Region]| jumps[pair[1].label] == ends_at(&pair[..1], pair[1].label);
            match construct.kind {
                Kind::If if jumps[construct.merge] == ends_at(&construct.regions, construct.merge) => {}
                Kind::Switch if construct.regions.windows(2).all(is_only_from_end) => {}
                Kind::If => construct
                    .regions
                    .iter_mut()
                    .for_each(|arm| leave_only_at_end(module, arm, construct.merge)),
                Kind::Switch => {
                    for position in 1..construct.regions.len() {
                        let next = construct.regions[position].label;
                        leave_only_at_end(module, &mut construct.regions[position - 1], next);
                    }
                }
                Kind::Loop if !has_legal_continuing(module, construct) => {
                    move_continuing_into_body(module, construct)
                }
                Kind::Loop | Kind::Block => {}
            }
        }
    });
}

/// Only a loop or a switch can be left from inside a nested construct.
fn leave_only_at_end(module: &mut Module, region: &mut Region, label: Id) {
    if region.count_jumps_to(module, label) > usize::from(module.target(region.end) == Some(label)) {
        let merge = module.add_label_like(label);
        module.redirect(region, label, merge);
        region.nodes =
            vec![Construct::block(module, merge, std::mem::take(&mut region.nodes), region.end).into()];
        region.end = module.add_forwarding_jump(merge, label, module[region.end].location);
    }
}

/// Every path through a continuing region must come to one last branch, which repeats or breaks.
fn has_legal_continuing(module: &Module, construct: &Construct) -> bool {
    let (start, continuing) = (construct.regions[0].label, &construct.regions[1]);
    let last = continuing.nodes.iter().rev().find(|node| !node.is_debug(module)).and_then(Node::construct);
    let exit = last.and_then(|last| Some(last.regions[last.short_exit(module)?].end));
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

fn move_continuing_into_body(module: &mut Module, construct: &mut Construct) {
    let [body, continuing] = &mut construct.regions[..] else { unreachable!("a loop has two regions") };
    let label = module.add_label_like(body.label);
    let mut back_edge = module.add_forwarding_jump(label, body.label, Location::default());
    if body.count_jumps_to(module, continuing.label) > 0 {
        module.redirect(continuing, body.label, label);
        let first = Construct::block(module, continuing.label, std::mem::take(&mut body.nodes), body.end);
        body.nodes.push(first.into());
        body.nodes.append(&mut continuing.nodes);
        body.end = continuing.end;
    }
    // A back edge must be written even if nothing reaches it.
    if body.count_jumps_to(module, label) == 0 {
        module.set_args(label, &[]);
        back_edge = module.add_forwarding_jump(body.label, body.label, Location::default());
    }
    *continuing = Region { label, ..Region::new(Vec::new(), back_edge) };
}

pub fn write_block_as_switch(module: &mut Module, construct: &mut Construct) {
    if construct.kind == Kind::Block {
        let (zero, location) = (module.u32_constant(0), module[construct.head].location);
        construct.kind = Kind::Switch;
        construct.head = module.add(Inst::new(Op::Switch, Id::NONE).at(location), &[zero], &[0]);
        let case = &mut construct.regions[0];
        case.label = module.add_label(&[]);
        case.entry = module.add_jump(case.label, &[], location);
        case.selectors = vec![Selector::Default];
    }
}
