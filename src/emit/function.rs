//! Writes a region tree as basic blocks.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::Op;

use super::writer::Writer;
use crate::ir::{Construct, Flags, Function, Id, IdMap, Kind, Label, Module, Node, Region, Selector};

pub fn emit(writer: &mut Writer, function: &Function) {
    let module = writer.module;
    writer.global(function.id);
    function.params.iter().for_each(|&param| writer.inst(param));
    let mut emitter = Emitter {
        module,
        writer,
        block: 0,
        edges: FxHashMap::default(),
        handle_blocks: IdMap::default(),
        header: None,
    };
    let entry = emitter.writer.fresh_number();
    emitter.start_block(entry);
    function.body().for_each_inst(&mut |id| {
        if module[id].is_variable() {
            emitter.writer.line_marker(module[id].location);
            emitter.writer.inst(id);
        }
    });
    if function.debug_definition.is_some() {
        emitter.inst(function.debug_definition);
    }
    emitter.region(function.body());
    writer.raw(Op::FunctionEnd, &[]);
    writer.forget_markers();
}

/// A jump, and the number of the block that it was written in.
type Edge = (Id, u32);

/// The operands of an `OpLoopMerge`.
#[derive(Clone, Copy)]
struct LoopMerge {
    head: Id,
    merge: u32,
    continuing: u32,
}

struct Emitter<'a, 'm> {
    module: &'m Module,
    writer: &'a mut Writer<'m>,
    /// The number of the block being written.
    block: u32,
    edges: FxHashMap<Label, SmallVec<[Edge; 2]>>,
    /// The last block in which each handle was written.
    handle_blocks: IdMap<u32>,
    /// Set while the block being written is a loop's header.
    header: Option<LoopMerge>,
}

impl Emitter<'_, '_> {
    fn region(&mut self, region: &Region) {
        let module = self.module;
        for (position, node) in region.nodes.iter().enumerate() {
            let construct = match node {
                Node::Inst(id) if module[*id].is_variable() || module.is_rebuilt_handle(*id) => continue,
                Node::Inst(id) | Node::Debug(id) => {
                    self.inst(*id);
                    continue;
                }
                Node::Construct(construct) => construct,
            };
            match (construct.kind, construct.short_exit(module)) {
                (_, Some(arm)) => {
                    let exit = construct.regions[arm].end;
                    let is_last =
                        region.nodes[position + 1..].iter().all(|node| matches!(node, Node::Debug(_)));
                    if is_last && module.target(region.end).is_some_and(|to| Some(to) != module.target(exit))
                    {
                        let otherwise = self.edge(region.end);
                        return self.short_exit(construct, arm, otherwise);
                    }
                    let next = self.writer.number(construct.merge);
                    self.short_exit(construct, arm, next);
                    self.start_block(next);
                }
                (Kind::If, _) => self.selection(construct),
                (Kind::Switch, _) => self.switch(construct),
                (Kind::Loop, _) => self.looped(construct),
                (Kind::Block, _) => unreachable!("`conform` turns blocks into switches"),
            }
        }
        if module.target(region.end).is_some() {
            self.jump(region.end);
        } else {
            self.leave_header();
            self.inst(region.end);
        }
    }

    fn inst(&mut self, id: Id) {
        for &arg in self.module.args(id) {
            if self.module.is_rebuilt_handle(arg) && self.handle_blocks[arg] != self.block {
                // Debug information must not add a load.
                if self.module[id].is(Flags::DEBUG) {
                    return;
                }
                self.handle_blocks[arg] = self.block;
                self.writer.renumber(arg);
                self.inst(arg);
            }
        }
        self.writer.markers(self.module[id].location);
        self.writer.inst(id);
    }

    fn start_block(&mut self, number: u32) {
        self.block = number;
        self.writer.forget_markers();
        self.writer.label(number);
    }

    /// Starts the label's block with its phis, and returns where each phi ends.
    /// A loop header's phis get room for the back edge.
    fn start_label(&mut self, label: Label, spare_edges: usize) -> SmallVec<[usize; 8]> {
        let number = self.writer.number(label);
        self.start_block(number);
        let edges = self.edges.remove(&label).unwrap_or_default();
        let write_phi = |(position, &param): (usize, &Id)| {
            let start = self.writer.begin();
            self.writer.ids(&[self.module[param].ty.0]);
            self.writer.result(param);
            for &(jump, block) in &edges {
                self.writer.ids(&[self.module.jump_values(jump)[position]]);
                self.writer.words.push(block);
            }
            self.writer.words.extend(std::iter::repeat_n(0, spare_edges * 2));
            self.writer.end(start, Op::Phi);
            self.writer.words.len()
        };
        self.module.args(label).iter().enumerate().map(write_phi).collect()
    }

    /// Records that the current block makes `jump`, and returns the number of its target.
    fn edge(&mut self, jump: Id) -> u32 {
        let label = Label(self.module.arg(jump, 0));
        if !self.module.args(label).is_empty() {
            self.edges.entry(label).or_default().push((jump, self.block));
        }
        self.writer.number(label)
    }

    fn jump(&mut self, jump: Id) {
        let target = self.edge(jump);
        self.writer.markers(self.module[jump].location);
        self.loop_merge();
        self.writer.raw(Op::Branch, &[target]);
    }

    fn loop_merge(&mut self) {
        if let Some(LoopMerge { head, merge, continuing }) = self.header.take() {
            let start = self.writer.begin();
            self.writer.words.extend([merge, continuing].iter().chain(self.module.literals(head)));
            self.writer.end(start, Op::LoopMerge);
        }
    }

    /// A loop header can end only in a branch that has no merge of its own.
    fn leave_header(&mut self) {
        if self.header.is_some() {
            let next = self.writer.fresh_number();
            self.loop_merge();
            self.writer.raw(Op::Branch, &[next]);
            self.start_block(next);
        }
    }

    fn branch_conditional(&mut self, head: Id, targets: [u32; 2]) {
        let start = self.writer.begin();
        self.writer.ids(self.module.args(head));
        self.writer.words.extend(targets.iter().chain(&self.module.literals(head)[1..]));
        self.writer.end(start, Op::BranchConditional);
    }

    fn short_exit(&mut self, construct: &Construct, arm: usize, otherwise: u32) {
        let mut targets = [otherwise; 2];
        targets[arm] = self.edge(construct.regions[arm].end);
        self.writer.markers(self.module[construct.head].location);
        self.loop_merge();
        self.branch_conditional(construct.head, targets);
    }

    fn selection_merge(&mut self, construct: &Construct) {
        self.leave_header();
        self.writer.markers(self.module[construct.head].location);
        let merge = self.writer.number(construct.merge);
        self.writer.raw(Op::SelectionMerge, &[merge, self.module.literals(construct.head)[0]]);
    }

    fn selection(&mut self, construct: &Construct) {
        self.selection_merge(construct);
        // Only one arm can go straight to the merge, or the two edges would be the same.
        let direct =
            construct.regions.iter().rposition(|arm| arm.bare_target(self.module) == Some(construct.merge));
        let targets = [0, 1].map(|arm| match direct {
            Some(direct) if direct == arm => self.edge(construct.regions[arm].end),
            _ => self.writer.fresh_number(),
        });
        self.branch_conditional(construct.head, targets);
        for arm in (0..2).filter(|&arm| direct != Some(arm)) {
            self.start_block(targets[arm]);
            self.region(&construct.regions[arm]);
        }
        self.start_label(construct.merge, 0);
    }

    fn switch(&mut self, construct: &Construct) {
        let (module, cases) = (self.module, &construct.regions);
        self.selection_merge(construct);
        // One case can go straight to the merge; a second might need other values on the same edge.
        let direct = (0..cases.len()).find(|&position| {
            let case = &cases[position];
            case.bare_target(module) == Some(construct.merge)
                && module.args(case.label).is_empty()
                && (position == 0 || cases[position - 1].count_jumps_to(module, case.label) == 0)
        });
        let selector = module.arg(construct.head, 0);
        let is_wide = module.numeric_of(selector).is_some_and(|(scalar, _)| scalar.width > 32);
        let start = self.writer.begin();
        self.writer.ids(&[selector]);
        self.writer.words.push(0);
        for (position, case) in cases.iter().enumerate() {
            let target = self.edge(if direct == Some(position) { case.end } else { case.entry });
            for &selector in &case.selectors {
                match selector {
                    Selector::Default => self.writer.words[start + 2] = target,
                    Selector::Value(value) if is_wide => {
                        self.writer.words.extend([value as u32, (value >> 32) as u32, target])
                    }
                    Selector::Value(value) => self.writer.words.extend([value as u32, target]),
                }
            }
        }
        self.writer.end(start, Op::Switch);
        for (_, case) in cases.iter().enumerate().filter(|&(position, _)| direct != Some(position)) {
            self.start_label(case.label, 0);
            self.region(case);
        }
        self.start_label(construct.merge, 0);
    }

    fn looped(&mut self, construct: &Construct) {
        let [body, continuing] = &construct.regions[..] else { unreachable!("a loop has two regions") };
        self.leave_header();
        self.jump(body.entry);
        let phi_ends = self.start_label(body.label, 1);
        let (merge, continue_target) =
            (self.writer.number(construct.merge), self.writer.number(continuing.label));
        self.header = Some(LoopMerge { head: construct.head, merge, continuing: continue_target });
        self.region(body);
        self.start_label(continuing.label, 0);
        self.region(continuing);
        for (jump, block) in self.edges.remove(&body.label).unwrap_or_default() {
            for (&end, &value) in phi_ends.iter().zip(self.module.jump_values(jump)) {
                let edge = [self.writer.number(value), block];
                self.writer.words[end - 2..end].copy_from_slice(&edge);
            }
        }
        self.start_label(construct.merge, 0);
    }
}
