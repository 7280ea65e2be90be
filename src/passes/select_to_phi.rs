//! Turns a select between a loop's first trip and its later ones into a parameter of the loop.
//!
//! ```text
//! loop (again = false, next = _) { i = again ? next : first; ...; repeat(true, i + 1) }
//!     =>     loop (i = first) { ...; repeat(i + 1) }
//! ```
//!
//! The new parameter has the select's value in every trip, so no other value changes its meaning.

use super::{Context, Prospect};
use crate::analysis::Trip;
use crate::ir::{Construct, Editor, Function, Id, IdMap, Kind, View};
use crate::options::Pass;

pub fn run(edit: &mut Editor, function: &mut Function, context: &Context) -> Prospect {
    let mut has_changed = false;
    edit.body(function).for_each_region_mut(&mut |region| {
        for construct in region.constructs().filter(|construct| construct.kind == Kind::Loop) {
            has_changed |= convert(edit, context, construct);
        }
    });
    Prospect::good_if(has_changed)
}

fn convert(edit: &mut Editor, context: &Context, construct: &Construct) -> bool {
    let (label, edges) = (construct.body().label, [construct.body().entry, construct.continuing().end]);
    let is_flag = |((_, first), (_, later))| edit.is_constant(first) && edit.is_constant(later);
    if edit.target(construct.continuing().end) != Some(label)
        || !edit.bindings(edges[0]).zip(edit.bindings(edges[1])).any(is_flag)
        || construct.continuing().count_jumps_to(edit, label) != 1
    {
        return false;
    }
    let (mut selects, mut is_inside) = (Vec::new(), IdMap::<bool>::default());
    let trips = edges.map(|edge| Trip::new(edit).after(edge));
    construct.for_each_param(edit, |param| is_inside[param] = true);
    for region in &construct.regions {
        region.for_each_inst(&mut |id| {
            is_inside[id] = true;
            if let View::Select { condition, yes, no } = edit.view(id)
                && edit.is_plain(id)
                // A loop inside this one may have taken it.
                && edit.resolve(id) == id
                && let [Some(first), Some(later)] = trips.each_ref().map(|trip| trip.condition(condition))
            {
                selects.push((id, [first, later].map(|is_true| if is_true { yes } else { no })));
            }
        });
    }
    selects.retain(|&(select, operands)| {
        let on_edge = |side: usize| {
            let passed = edit.bindings(edges[side]).find(|it| it.0 == edit.resolve(operands[side]));
            passed.map(|it| it.1).or((!is_inside[operands[side]]).then_some(operands[side]))
        };
        let (Some(first), Some(later)) = (on_edge(0), on_edge(1)) else {
            context.declined(edit, Pass::SelectToPhi, select, |_| {
                "not turned into a phi: an operand is computed inside the loop".into()
            });
            return false;
        };
        context.applied(edit, Pass::SelectToPhi, select, |_| "turned into a phi".into());
        let param = edit.add_param(edit.type_of(select), Id::NONE);
        edit.push_params(label, &[param]);
        edges.into_iter().zip([first, later]).for_each(|(edge, value)| edit.push_values(edge, &[value]));
        edit.replace(select, param);
        true
    });
    !selects.is_empty()
}
