//! The edges between the blocks of all functions.

use std::cell::OnceCell;

use spirv::Op;

use super::dominators::Dominators;
use super::index::{Index, MODULE};
use super::rule::{Faults, Rule};

/// No edge leads to the module's block, so it can stand for none.
pub const NONE: u32 = MODULE;

#[derive(Clone, Copy, Default)]
pub struct Node {
    pub merge: u32,
    pub continue_target: u32,
    /// How many different blocks branch here.
    pub predecessors: u32,
    /// Its edges are `first_edge..end_edge`. Those before `first_branch` are its merge and continue target.
    first_edge: u32,
    first_branch: u32,
    end_edge: u32,
    /// The start of its list in `arrivals`.
    last_arrival: u32,
}

/// One link in a block's list of predecessors.
#[derive(Clone, Copy)]
struct Arrival {
    from: u32,
    previous: u32,
}

pub struct Graph {
    pub nodes: Vec<Node>,
    targets: Vec<u32>,
    arrivals: Vec<Arrival>,
    /// With an edge from each header to its merge and continue target, as structure is defined.
    pub structural: Dominators,
    /// Without those edges. More blocks dominate here, and few modules need to know.
    actual: OnceCell<Dominators>,
}

impl Graph {
    pub fn new(index: &Index, faults: &Faults) -> Self {
        let count = index.blocks.len();
        let mut graph = Self {
            nodes: vec![Node::default(); count],
            targets: Vec::with_capacity(count * 2),
            arrivals: Vec::with_capacity(count * 2),
            structural: Dominators::default(),
            actual: OnceCell::new(),
        };
        graph.arrivals.push(Arrival { from: NONE, previous: 0 });
        graph
            .targets
            .extend((1..count as u32).filter(|&block| index.blocks[block as usize].function == block));
        graph.nodes[0].end_edge = graph.targets.len() as u32;
        (1..count as u32).for_each(|block| graph.connect(index, block, faults));
        graph.structural = Dominators::new(count, |block| {
            let node = &graph.nodes[block as usize];
            &graph.targets[node.first_edge as usize..node.end_edge as usize]
        });
        graph
    }

    fn connect(&mut self, index: &Index, from: u32, faults: &Faults) {
        let block = index.blocks[from as usize];
        let resolve = |label: u32, offset: u32| {
            let label = index.get(label);
            let function = index.blocks[label.block as usize].function;
            let is_fit = label.op == Op::Label && function == block.function && label.block != function;
            if !is_fit && !label.is_missing() {
                faults.require(false, Rule::Blocks, index.at(offset));
            }
            is_fit.then_some(label.block)
        };
        let mut node = Node { first_edge: self.targets.len() as u32, ..Node::default() };
        if block.merge != 0 {
            let merge = index.at(block.merge);
            let label = |position| merge.operands.get(position).and_then(|&it| resolve(it, block.merge));
            node.merge = label(0).unwrap_or(NONE);
            if merge.opcode == Op::LoopMerge as u32 {
                node.continue_target = label(1).unwrap_or(NONE);
            }
            self.targets.extend([node.merge, node.continue_target].into_iter().filter(|&it| it != NONE));
        }
        node.first_branch = self.targets.len() as u32;
        for to in labels(index, block.end).filter_map(|label| resolve(label, block.end)) {
            self.targets.push(to);
            let target = &mut self.nodes[to as usize];
            if self.arrivals[target.last_arrival as usize].from != from {
                self.arrivals.push(Arrival { from, previous: target.last_arrival });
                target.last_arrival = self.arrivals.len() as u32 - 1;
                target.predecessors += 1;
            }
        }
        let own = &mut self.nodes[from as usize];
        *own = Node {
            end_edge: self.targets.len() as u32,
            predecessors: own.predecessors,
            last_arrival: own.last_arrival,
            ..node
        };
    }

    /// Where a block branches, in the order of the operands.
    pub fn successors(&self, block: u32) -> &[u32] {
        let node = &self.nodes[block as usize];
        &self.targets[node.first_branch as usize..node.end_edge as usize]
    }

    pub fn predecessors(&self, block: u32) -> impl Iterator<Item = u32> {
        let last = self.arrivals[self.nodes[block as usize].last_arrival as usize];
        let arrivals = std::iter::successors(Some(last), |it| Some(self.arrivals[it.previous as usize]));
        arrivals.map(|it| it.from).take_while(|&from| from != NONE)
    }

    pub fn actual(&self) -> &Dominators {
        self.actual.get_or_init(|| Dominators::new(self.nodes.len(), |block| self.successors(block)))
    }

    /// Whether every path to `user`, of which there may be none, passes `definer`.
    #[cold]
    pub fn actually_dominates(&self, definer: u32, user: u32) -> bool {
        !self.actual().reaches(user) || self.actual().dominates(definer, user)
    }
}

/// The labels that the terminator at this offset names.
pub fn labels<'a>(index: &Index<'a>, terminator: u32) -> impl Iterator<Item = u32> + use<'a> {
    const BRANCH: u32 = Op::Branch as u32;
    const CONDITIONAL: u32 = Op::BranchConditional as u32;
    const SWITCH: u32 = Op::Switch as u32;
    let inst = (terminator != 0).then(|| index.at(terminator));
    let (labels, step): (&[u32], _) = match inst.map(|inst| (inst.opcode, inst.operands)) {
        Some((BRANCH, labels)) => (labels, 1),
        Some((CONDITIONAL, operands @ [_, _, _, ..])) => (&operands[1..3], 1),
        Some((SWITCH, [selector, cases @ ..])) => {
            (cases, if index.get(*selector).shape.width > 32 { 3 } else { 2 })
        }
        _ => (&[], 1),
    };
    labels.iter().copied().step_by(step)
}
