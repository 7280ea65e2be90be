//! Narrows the IR to what SPIR-V can say. It cannot be switched off.

mod exits;
mod shapes;

use spirv::Op;

use super::{Context, promote, spill, sweep};
use crate::ir::{Flags, Function, Id, IdMap, Inst, Module, Node, Region};

/// An instruction has at most 65,535 words, and a phi needs two for each edge.
const MAX_PHI_EDGES: u32 = 32_766;

/// Returns false if that would need a phi that SPIR-V cannot hold.
pub fn run(module: &mut Module, function: &mut Function, context: &Context) -> bool {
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
        hide_negative_indices(module, region);
    });
    fits
}

/// A negative index is undefined behaviour only when reached, but a constant one is invalid anywhere.
fn hide_negative_indices(module: &mut Module, region: &mut Region) {
    let is_negative =
        |module: &Module, index: Id| module.is_constant(index) && module.constant_index(index).is_none();
    let mut position = 0;
    while let Some(node) = region.nodes.get(position) {
        if let Node::Inst(chain) = *node
            && module[chain].is_access_chain()
            && let Some(at) =
                (1..module.args(chain).len()).find(|&at| is_negative(module, module.arg(chain, at)))
        {
            let index = module.arg(chain, at);
            let copy =
                module.add(Inst::new(Op::CopyObject, module[index].ty).flagged(Flags::PINNED), &[index], &[]);
            module.args_mut(chain)[at] = copy;
            region.nodes.insert(position, Node::Inst(copy));
        }
        position += 1;
    }
}
