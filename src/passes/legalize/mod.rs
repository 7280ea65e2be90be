//! Narrows the IR to what SPIR-V can say. It cannot be switched off.

mod exits;
mod operands;
mod phis;
mod shapes;

use super::{Context, promote, spill, sweep};
use crate::ir::{Function, Module};

/// Returns false if that would need a phi that SPIR-V cannot hold.
pub fn run(module: &mut Module, function: &mut Function, context: &Context) -> bool {
    if module.has_handle_phis {
        operands::hide_handles_from_phis(module, &mut function.body);
    }
    shapes::repair(module, &mut function.body);
    let barriers = exits::find_barriers(module, &function.body);
    if !barriers.heads.is_empty() {
        phis::spare_the_relay(module, function, context, &barriers);
        if barriers.relays_handles(module) || !spill::run(module, function, &barriers.heads) {
            return false;
        }
        exits::relay(module, &mut function.body);
        promote::spills(module, function, context);
        sweep::run(module, function, context);
    }
    let fits = phis::shrink_oversized(module, function);
    function.body.for_each_region_mut(&mut |region| {
        region.constructs_mut().for_each(|construct| shapes::write_block_as_switch(module, construct));
        operands::hide_illegal_constants(module, region);
    });
    fits
}
