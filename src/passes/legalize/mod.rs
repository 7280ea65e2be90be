//! Narrows the IR to what SPIR-V can say. It cannot be switched off.

mod exits;
mod operands;
mod shapes;

use super::{Context, promote, spill, sweep};
use crate::ir::{Function, IdMap, Module};

/// An instruction has at most 65,535 words, and a phi needs two for each edge.
const MAX_PHI_EDGES: u32 = 32_766;

/// Returns false if that would need a phi that SPIR-V cannot hold.
pub fn run(module: &mut Module, function: &mut Function, context: &Context) -> bool {
    if module.has_handle_phis {
        operands::hide_handles_from_phis(module, &mut function.body);
    }
    shapes::repair(module, &mut function.body);
    let barriers = exits::find_barriers(module, &function.body);
    if !barriers.is_empty() {
        if !spill::run(module, function, &barriers) {
            return false;
        }
        exits::relay(module, &mut function.body, &barriers);
        promote::spills(module, function, context);
        sweep::run(module, function, context);
    }
    let (mut edges, mut fits) = (IdMap::<u32>::default(), true);
    function.body.for_each_region_mut(&mut |region| {
        if let Some(label) = module.target(region.end).filter(|&label| !module.args(label).is_empty()) {
            edges[label] += 1;
            fits &= edges[label] < MAX_PHI_EDGES;
        }
        region.constructs_mut().for_each(|construct| shapes::write_block_as_switch(module, construct));
        operands::hide_illegal_constants(module, region);
    });
    fits
}
