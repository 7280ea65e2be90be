//! Narrows the IR to what SPIR-V can say. It cannot be switched off.

mod exits;
mod operands;
mod phis;
mod shapes;

use super::{Context, promote, spill, sweep};
use crate::ir::{Editor, Function, Kind};

/// Returns false if that would need a phi that SPIR-V cannot hold.
pub fn jumps(edit: &mut Editor, function: &mut Function, context: &Context) -> bool {
    let body = edit.body(function);
    if edit.has_handle_phis {
        operands::hide_handles_from_phis(edit, body);
    }
    shapes::repair(edit, body);
    let barriers = exits::find_barriers(edit, body);
    if !barriers.heads.is_empty() {
        phis::spare_the_relay(edit, body, context, &barriers);
        if barriers.relays_handles(edit) || !spill::run(edit, function, &barriers.heads) {
            return false;
        }
        let body = edit.body(function);
        exits::relay(edit, body);
        promote::spills(edit, function, context);
        sweep::run(edit, function, context);
    }
    true
}

/// Follows [`jumps`], and returns false for the same reason.
pub fn instructions(edit: &mut Editor, function: &mut Function, _: &Context) -> bool {
    let body = edit.body(function);
    let fits = phis::shrink_oversized(edit, body);
    body.for_each_region_mut(&mut |region| {
        region
            .constructs_mut()
            .filter(|it| it.kind == Kind::Block)
            .for_each(|block| edit.turn_into_switch(block));
        operands::hide_illegal_constants(edit, region);
    });
    fits
}
