//! The structural control-flow graph of one function: its branches, and an edge from each header
//! to its merge block and continue target.

use smallvec::SmallVec;
use spirv::Op;

use super::Source;
use super::blocks::{Block, switch_targets};
use crate::error::Result;
use crate::ir::{Id, Module};

type Edges = SmallVec<[usize; 4]>;

#[derive(Clone, Default)]
pub struct Vertex {
    /// The place in reverse postorder; `None` if the block cannot be reached.
    pub order: Option<usize>,
    pub dominator: usize,
    /// Without back edges, and in reverse postorder.
    pub predecessors: Edges,
    /// The blocks with several predecessors that this one immediately dominates, in reverse postorder.
    pub joins: Edges,
}

/// The position of the block with this label. Blocks are in file order, and so are ids.
pub fn find_block(source: &Source, blocks: &[Block], label: Id, user: Id) -> Result<usize> {
    blocks
        .binary_search_by_key(&label, |block| block.label)
        .map_err(|_| source.malformed(user, "a branch or merge must name a block of its own function"))
}

pub fn analyze(source: &Source, module: &Module, blocks: &[Block]) -> Result<Vec<Vertex>> {
    let successors: Vec<Edges> =
        blocks.iter().map(|block| successors(source, module, blocks, block)).collect::<Result<_>>()?;
    let order = reverse_postorder(&successors);
    let mut vertices = vec![Vertex::default(); blocks.len()];
    for (position, &block) in order.iter().enumerate() {
        vertices[block].order = Some(position);
    }
    for &block in &order {
        // Latest first, so that each step of a long chain of exits climbs only a little.
        let predecessors = vertices[block].predecessors.iter().rev().copied();
        if let Some(dominator) = predecessors.reduce(|a, b| common_dominator(&vertices, a, b)) {
            vertices[block].dominator = dominator;
            if vertices[block].predecessors.len() > 1 {
                vertices[dominator].joins.push(block);
            }
        }
        for &next in &successors[block] {
            if vertices[next].order > vertices[block].order
                && vertices[next].predecessors.last() != Some(&block)
            {
                vertices[next].predecessors.push(block);
            }
        }
    }
    Ok(vertices)
}

/// The merge comes first, so that it is last in reverse postorder.
fn successors(source: &Source, module: &Module, blocks: &[Block], block: &Block) -> Result<Edges> {
    let mut labels = module.owned_args(block.merge);
    let terminator = block.terminator;
    match module[terminator].op() {
        Op::Branch => labels.push(module.arg(terminator, 0)),
        Op::BranchConditional => labels.extend([2, 1].map(|position| module.arg(terminator, position))),
        Op::Switch => {
            labels.extend(switch_targets(source, module, terminator)?.iter().rev().map(|case| case.1))
        }
        _ => {}
    }
    labels.iter().map(|&label| find_block(source, blocks, label, terminator)).collect()
}

fn reverse_postorder(successors: &[Edges]) -> Vec<usize> {
    let mut is_seen = vec![false; successors.len()];
    let (mut stack, mut order) = (vec![(0, successors[0].iter())], Vec::with_capacity(successors.len()));
    is_seen[0] = true;
    while let Some((block, rest)) = stack.last_mut() {
        if let Some(&next) = rest.find(|&&next| !is_seen[next]) {
            is_seen[next] = true;
            stack.push((next, successors[next].iter()));
        } else {
            order.push(*block);
            stack.pop();
        }
    }
    order.reverse();
    order
}

fn common_dominator(vertices: &[Vertex], mut a: usize, mut b: usize) -> usize {
    while a != b {
        if vertices[a].order > vertices[b].order {
            a = vertices[a].dominator;
        } else {
            b = vertices[b].dominator;
        }
    }
    a
}
