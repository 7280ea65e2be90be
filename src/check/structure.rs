//! Checks that control flow is structured.
//!
//! A block lies in the construct that its parent in the structural dominator tree opens or lies in,
//! unless it is that parent's merge or continue target. An edge must stay in its construct, or take
//! one of the few exits that the construct has.

use spirv::Op;

use super::graph::{Graph, NONE};
use super::index::{Index, MODULE};
use super::rule::{Faults, Rule};

const MAX_NESTING: u32 = 1023;

/// The innermost construct around a block, and the blocks that it may be left for.
#[derive(Clone, Copy, Default)]
struct Construct {
    /// The block that opens it: a header, a continue target, or a function's first.
    start: u32,
    merge: u32,
    switch_merge: u32,
    loop_merge: u32,
    continue_target: u32,
    /// The loop's header, where this is the continue construct itself.
    back_to: u32,
    /// Whether any continue construct is around it. Each must reach its back edge.
    must_continue: bool,
    depth: u32,
    /// The case that the block belongs to, if the construct is a switch.
    case: u32,
}

#[derive(Clone, Copy, Default)]
struct Place {
    around: Construct,
    /// The header whose merge or continue target the block is.
    header: u32,
    back_edges: u32,
    falls_into: u32,
    falls_from: u32,
    is_case: bool,
}

struct Structure<'a> {
    index: &'a Index<'a>,
    graph: &'a Graph,
    faults: &'a Faults,
    places: Vec<Place>,
}

pub fn check(index: &Index, graph: &Graph, faults: &Faults) {
    let mut structure = Structure { index, graph, faults, places: vec![Place::default(); graph.nodes.len()] };
    let blocks = &graph.structural.order[1..];
    blocks.iter().for_each(|&block| structure.claim_targets(block));
    for &block in blocks {
        structure.places[block as usize].around = structure.around(block);
    }
    blocks.iter().for_each(|&block| structure.check_exits(block));
    blocks.iter().for_each(|&block| structure.check_header(block));
    structure.check_order();
}

impl Structure<'_> {
    #[inline(always)]
    fn require(&self, holds: bool, rule: Rule, block: u32) {
        // A block without a terminator is reported as that.
        if !holds && let end @ 1.. = self.index.blocks[block as usize].end {
            self.faults.require(false, rule, self.index.at(end));
        }
    }

    fn ends_in(&self, block: u32, op: Op) -> bool {
        self.index.words[self.index.blocks[block as usize].end as usize] & 0xffff == op as u32
    }

    fn claim_targets(&mut self, header: u32) {
        let node = self.graph.nodes[header as usize];
        let continue_target = if node.continue_target == header { NONE } else { node.continue_target };
        for target in [node.merge, continue_target].into_iter().filter(|&it| it != NONE) {
            let earlier = std::mem::replace(&mut self.places[target as usize].header, header);
            self.require(
                earlier == NONE && self.graph.structural.parent(target) == header,
                Rule::Structure,
                header,
            );
        }
        if self.ends_in(header, Op::Switch) {
            self.graph.successors(header).iter().for_each(|&case| self.places[case as usize].is_case = true);
        }
    }

    fn around(&self, block: u32) -> Construct {
        let parent = self.graph.structural.parent(block);
        let node = &self.graph.nodes[parent as usize];
        if parent == MODULE {
            Construct::default()
        } else if node.merge == block {
            self.places[parent as usize].around
        } else if node.continue_target == block {
            let inside = self.inside(parent);
            Construct { start: block, continue_target: NONE, back_to: parent, must_continue: true, ..inside }
        } else if self.ends_in(parent, Op::Switch) {
            Construct { case: block, ..self.inside(parent) }
        } else {
            self.inside(parent)
        }
    }

    /// The construct that a block's branches start in.
    #[inline]
    fn inside(&self, block: u32) -> Construct {
        let (node, around) = (&self.graph.nodes[block as usize], self.places[block as usize].around);
        if node.merge == NONE {
            return around;
        }
        let opened = Construct {
            start: block,
            merge: node.merge,
            back_to: NONE,
            depth: around.depth + 1,
            case: NONE,
            ..around
        };
        match node.continue_target {
            NONE if self.ends_in(block, Op::Switch) => Construct { switch_merge: node.merge, ..opened },
            NONE => opened,
            continue_target => Construct {
                merge: NONE,
                switch_merge: NONE,
                loop_merge: node.merge,
                continue_target,
                back_to: if continue_target == block { block } else { NONE },
                ..opened
            },
        }
    }

    fn check_exits(&mut self, from: u32) {
        let (inside, successors) = (self.inside(from), self.graph.successors(from));
        self.require(self.places[from as usize].around.depth <= MAX_NESTING, Rule::Nesting, from);
        self.require(!successors.is_empty() || !inside.must_continue, Rule::Structure, from);
        let mut plain_targets = 0;
        for (position, &to) in successors.iter().enumerate() {
            let is_legal = if !self.graph.structural.is_forward(from, to) {
                self.places[to as usize].back_edges += u32::from(position == 0 || successors[0] != to);
                to == inside.back_to
            } else if to == inside.loop_merge {
                // Only the block with the back edge may leave a continue construct.
                inside.continue_target != NONE || successors.iter().take(2).any(|&it| it == inside.back_to)
            } else if to == inside.merge || to == inside.switch_merge || to == inside.continue_target {
                true
            } else {
                plain_targets += u32::from(self.graph.nodes[to as usize].predecessors == 1);
                self.stays_inside(from, to, inside)
            };
            self.require(is_legal, Rule::Structure, from);
        }
        let node = &self.graph.nodes[from as usize];
        if node.merge == NONE || node.continue_target != NONE {
            let chooses = plain_targets > 1 && successors[0] != successors[1];
            self.require(!chooses && !self.ends_in(from, Op::Switch), Rule::Structure, from);
        }
    }

    fn stays_inside(&mut self, from: u32, to: u32, inside: Construct) -> bool {
        let target = self.places[to as usize];
        if target.header != NONE || target.around.start != inside.start {
            return false;
        }
        if inside.case != NONE && target.around.case != inside.case {
            let into = std::mem::replace(&mut self.places[inside.case as usize].falls_into, to);
            self.places[to as usize].falls_from = inside.case;
            let is_only = [NONE, to].contains(&into) && [NONE, inside.case].contains(&target.falls_from);
            self.require(target.is_case && is_only, Rule::Fallthrough, from);
        }
        true
    }

    fn check_header(&self, header: u32) {
        if self.graph.nodes[header as usize].continue_target != NONE {
            self.require(self.places[header as usize].back_edges == 1, Rule::Structure, header);
        } else if self.ends_in(header, Op::Switch)
            && let [default, cases @ ..] = self.graph.successors(header)
        {
            // The default is always named first, so it has no place in the order.
            for (position, &case) in cases.iter().enumerate() {
                let (into, next) = (self.places[case as usize].falls_into, cases.get(position + 1).copied());
                let is_own = self.places[case as usize].around.start == header;
                let is_ordered = into == NONE || into == *default || next == Some(case) || next == Some(into);
                self.require(!is_own || is_ordered, Rule::Fallthrough, header);
            }
        }
    }

    fn check_order(&self) {
        let (graph, blocks) = (self.graph, &self.graph.structural.order[1..]);
        let runs_down = |&from: &u32| {
            graph.successors(from).iter().all(|&to| from < to || !graph.structural.is_forward(from, to))
        };
        if !blocks.iter().all(runs_down) {
            for &block in &graph.actual().order[1..] {
                self.require(graph.actual().parent(block) < block, Rule::BlockOrder, block);
            }
        }
    }
}
