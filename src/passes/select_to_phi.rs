//! Turns a select between a loop's first trip and its later ones into a parameter of the loop.
//!
//! ```text
//! loop (again = false, next = _) { i = again ? next : first; ...; repeat(true, i + 1) }
//!     =>     loop (i = first) { ...; repeat(i + 1) }
//! ```
//!
//! The new parameter has the select's value in every trip, so no other value changes its meaning.

use spirv::Op;

use super::fold::Trip;
use super::{Context, Prospect};
use crate::ir::{Construct, Flags, Function, IdMap, Kind, Module, Node, Region};
use crate::options::Pass;

pub fn run(module: &mut Module, function: &mut Function, context: &Context) -> Prospect {
    let mut has_changed = false;
    function.body.for_each_region_mut(&mut |region| {
        for construct in region.constructs_mut().filter(|construct| construct.kind == Kind::Loop) {
            has_changed |= convert(module, context, construct).is_some();
        }
    });
    if has_changed {
        module.resolve_all(&function.body);
    }
    Prospect::good_if(has_changed)
}

fn convert(module: &mut Module, context: &Context, construct: &mut Construct) -> Option<()> {
    let (label, edges) = (construct.regions[0].label, [construct.regions[0].entry, construct.regions[1].end]);
    if module.target(edges[1]) != Some(label) {
        return None;
    }
    let values = edges.map(|edge| module.jump_values(edge));
    values[0]
        .iter()
        .zip(values[1])
        .find(|(first, later)| module.is_constant(**first) && module.is_constant(**later))?;
    let (mut selects, mut is_inside) = (Vec::new(), IdMap::<bool>::default());
    let trips = edges.map(|edge| Trip::new(module, label).after(edge));
    for outer in &construct.regions {
        module.args(outer.label).iter().for_each(|&param| is_inside[param] = true);
        outer.for_each_region(&mut |region: &Region| {
            region
                .constructs()
                .flat_map(Construct::labels)
                .flat_map(|it| module.args(it))
                .for_each(|&param| is_inside[param] = true);
        });
        outer.for_each_inst(&mut |id| {
            is_inside[id] = true;
            if module[id].op == Op::Select && !module[id].is(Flags::PINNED) && module.is_plain(id) {
                let chosen = trips.each_ref().map(|trip| trip.condition(module.arg(id, 0)));
                if let [Some(first), Some(later)] = chosen {
                    selects.push((
                        id,
                        [first, later].map(|is_true| module.arg(id, if is_true { 1 } else { 2 })),
                    ));
                }
            }
        });
    }
    if construct.regions[1].count_jumps_to(module, label) != 1 {
        return None;
    }
    selects.retain(|&(select, operands)| {
        let on_edge = |side: usize| match module
            .args(label)
            .iter()
            .position(|&param| param == module.resolve(operands[side]))
        {
            Some(position) => Some(module.jump_values(edges[side])[position]),
            None => (!is_inside[operands[side]]).then_some(operands[side]),
        };
        let (Some(first), Some(later)) = (on_edge(0), on_edge(1)) else {
            context.declined(module, Pass::SelectToPhi, select, |_| {
                "not turned into a phi: an operand is computed inside the loop".into()
            });
            return false;
        };
        context.applied(module, Pass::SelectToPhi, select, |_| "turned into a phi".into());
        let param = module.add_param(module[select].ty);
        for (holder, value) in [(label, param), (edges[0], first), (edges[1], later)] {
            module.push_args(holder, &[value]);
        }
        module.replace(select, param);
        true
    });
    let is_converted = |node: &Node| matches!(*node, Node::Inst(id) if module.resolve(id) != id);
    construct.regions.iter_mut().for_each(|outer| {
        outer.for_each_region_mut(&mut |region| region.nodes.retain(|node| !is_converted(node)))
    });
    (!selects.is_empty()).then_some(())
}
