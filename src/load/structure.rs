//! Builds a function's region tree from its blocks.
//!
//! A block with one predecessor is written where that predecessor branches to it. Every other
//! block gets a label from the block that immediately dominates it: as a merge, a continue target
//! or a case if it is declared so, and otherwise as the end of a `Block` around the dominator's
//! branch. A branch then either is a jump to an open label, or goes on in the same region. Blocks
//! that no branch reaches are dropped.
//!
//! ```text
//! H: merge M, continue C; goto B        loop {
//! B: if x goto M else T                     if x { break }
//! T: merge J; if y goto U else J            if y {
//! U: a; goto J                                  a
//! J: p = phi(1 from U, 2 from T)                jump J(1)
//!    goto C                                 } else { jump J(2) } J(p)
//! C: b; goto H                          } continuing { b }
//! M: return                             return
//! ```
//!
//! `H` opens labels for `M` and `C` before its body is read. `B` has one predecessor, so it goes on in
//! the same region. Its branch has no merge and one open target, which makes a short exit, and `T`
//! goes on after that. `T` opens a label for `J`, whose phi becomes a parameter: each branch to `J`
//! takes its value along. When `H` closes the label of `M`, the outer region goes on with that block.

use rustc_hash::FxHashMap;
use spirv::Op;

use super::Source;
use super::blocks::{Block, Blocks, switch_targets};
use super::cfg::{self, Vertex};
use crate::error::{Error, Result};
use crate::ir::{Construct, Function, Id, Ids, Kind, Label, Literals, Module, Node, Region, Selector};

/// spirv-val accepts 1,023 levels, and a level can need a `Block` as well.
pub const MAX_NESTING: usize = 2100;

pub fn build(source: &Source, module: &mut Module, blocks: Blocks) -> Result<Function> {
    let Blocks { mut function, blocks, insts } = blocks;
    function.size_hint = insts.len() + blocks.len();
    let vertices = cfg::analyze(source, module, &blocks)?;
    let edges = blocks.iter().flat_map(|block| &block.phis).map(|&phi| module.args(phi).len() / 2).sum();
    let mut phi_values = FxHashMap::with_capacity_and_hasher(edges, Default::default());
    for &phi in blocks.iter().flat_map(|block| &block.phis) {
        phi_values.extend(module.args(phi).chunks_exact(2).map(|pair| ((phi, pair[1]), pair[0])));
        module.set_operands(phi, &[], &[]);
    }
    let states = vec![State::default(); blocks.len()];
    let (blocks, vertices) = (&blocks[..], &vertices[..]);
    let mut builder =
        Builder { source, module, blocks, insts: &insts, vertices, phi_values, states, depth: 0 };
    let body = builder.region(Flow::Block(0))?;
    function.set_body(module, body);
    Ok(function)
}

#[derive(Clone, Copy)]
enum Flow {
    /// The region goes on with this block.
    Block(usize),
    /// The region ends with this instruction.
    End(Id),
}

#[derive(Clone, Copy, Default)]
struct State {
    /// The label for branches from earlier blocks, while it is open.
    forward: Label,
    /// The label for the back edge, while inside this loop header's loop.
    backward: Label,
    /// The label whose parameters have the phis' values when the block is reached from before.
    arrival: Label,
    is_reached: bool,
}

struct Builder<'a> {
    source: &'a Source<'a>,
    module: &'a mut Module,
    blocks: &'a [Block],
    insts: &'a [Id],
    vertices: &'a [Vertex],
    /// By phi and the label of the predecessor.
    phi_values: FxHashMap<(Id, Id), Id>,
    states: Vec<State>,
    depth: usize,
}

impl Builder<'_> {
    fn region(&mut self, start: Flow) -> Result<Region> {
        self.region_with(|_, _| Ok(start))
    }

    /// A region that `start` begins.
    fn region_with(
        &mut self,
        start: impl FnOnce(&mut Self, &mut Vec<Node>) -> Result<Flow>,
    ) -> Result<Region> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            let cause = format!("control flow is nested more than {MAX_NESTING} deep");
            return Err(self.source.malformed(self.blocks[0].label, cause));
        }
        let mut nodes = Vec::new();
        let mut flow = start(self, &mut nodes)?;
        loop {
            flow = match flow {
                Flow::Block(block) if self.is_loop_header(block) => self.looped(block, &mut nodes)?,
                Flow::Block(block) => self.contents(block, &mut nodes)?,
                Flow::End(end) => {
                    self.depth -= 1;
                    return Ok(Region::new(nodes, end));
                }
            };
        }
    }

    fn is_loop_header(&self, block: usize) -> bool {
        self.module[self.blocks[block].merge].op() == Op::LoopMerge
    }

    fn find(&self, label: Id, user: Id) -> Result<usize> {
        cfg::find_block(self.source, self.blocks, label, user)
    }

    /// The merge block (0) or continue target (1) that `header` declares, if it can own it.
    fn declared(&self, header: usize, position: usize) -> Result<Option<usize>> {
        let merge = self.blocks[header].merge;
        let block = self.find(self.module.arg(merge, position), merge)?;
        Ok(self.can_own(header, block).then_some(block))
    }

    fn can_own(&self, owner: usize, block: usize) -> bool {
        self.vertices[block].dominator == owner
            && self.vertices[block].order > self.vertices[owner].order
            && !self.states[block].arrival.is_some()
    }

    /// Makes the label for branches to `block` from earlier blocks; without a block, one nobody uses.
    fn open(&mut self, block: Option<usize>) -> Label {
        let Some(block) = block else { return self.module.edit().add_label(&[]) };
        let Block { label, ref phis, .. } = self.blocks[block];
        self.module.set_operands(label, phis, &[]);
        let label = Label(label);
        // A loop header's own label and phis serve the loop.
        let label = if self.is_loop_header(block) { self.module.edit().add_label_like(label) } else { label };
        (self.states[block].forward, self.states[block].arrival) = (label, label);
        label
    }

    /// Ends the scope of the block's label, and goes on with the block if anything jumped to it.
    fn close(&mut self, block: Option<usize>) -> Flow {
        match block {
            Some(block)
                if std::mem::take(&mut self.states[block].forward).is_some()
                    && self.states[block].is_reached =>
            {
                Flow::Block(block)
            }
            _ => Flow::End(self.module.edit().add_unreachable()),
        }
    }

    fn jump(&mut self, from: usize, to: usize, label: Label) -> Result<Id> {
        let value = |&phi: &Id| {
            let value = self.phi_values.get(&(phi, self.blocks[from].label)).copied();
            value.ok_or_else(|| self.source.malformed(phi, "a phi has no value for one of its predecessors"))
        };
        let values = self.blocks[to].phis.iter().map(value).collect::<Result<Ids>>()?;
        Ok(self.module.edit().add_jump(self.blocks[from].terminator, label, &values))
    }

    fn open_label(&self, from: usize, to: usize) -> Option<Label> {
        let is_forward = self.vertices[to].order > self.vertices[from].order;
        if is_forward { self.states[to].forward } else { self.states[to].backward }.get()
    }

    fn branch(&mut self, from: usize, to: usize) -> Result<Flow> {
        if let Some(label) = self.open_label(from, to) {
            self.states[to].is_reached = true;
            return self.jump(from, to, label).map(Flow::End);
        }
        if !self.can_own(from, to) {
            return Err(self.unstructured(from));
        }
        let label = self.open(Some(to));
        self.states[to].forward = Label::NONE;
        if !self.blocks[to].phis.is_empty() {
            let only_jump = self.jump(from, to, label)?;
            if self
                .module
                .bindings(only_jump)
                .any(|(phi, value)| self.module[phi].ty != self.module[value].ty)
            {
                return Err(self
                    .source
                    .malformed(self.blocks[to].phis[0], "a phi's values must have its type"));
            }
            self.module.edit().bind_params(only_jump);
        }
        Ok(Flow::Block(to))
    }

    fn unstructured(&self, block: usize) -> Error {
        self.source.malformed(
            self.blocks[block].terminator,
            "a branch must follow the structure of the control flow",
        )
    }

    fn looped(&mut self, header: usize, nodes: &mut Vec<Node>) -> Result<Flow> {
        let Block { label, merge: head, .. } = self.blocks[header];
        let label = Label(label);
        let entry = self.module.edit().add_forwarding_jump(head, self.states[header].arrival, label);
        let merge_block = self.declared(header, 0)?;
        let merge = self.open(merge_block);
        let continue_block = self.declared(header, 1)?;
        // A header that is its own continue target gets an empty continuing region.
        let continue_label = match continue_block {
            Some(_) => self.open(continue_block),
            None => self.module.edit().add_label_like(label),
        };
        self.states[header].backward = if continue_block.is_some() { Label::NONE } else { continue_label };
        let body = Region { label, entry, ..self.region_with(|this, nodes| this.contents(header, nodes))? };
        self.states[header].backward = label;
        let start = match continue_block {
            Some(_) => self.close(continue_block),
            None => Flow::End(self.module.edit().add_forwarding_jump(head, continue_label, label)),
        };
        let continuing = Region { label: continue_label, ..self.region(start)? };
        self.states[header].backward = Label::NONE;
        self.module.set_args(head, &[]);
        self.module[head].interleave = 0;
        nodes.push(Construct { kind: Kind::Loop, head, merge, regions: vec![body, continuing] }.into());
        Ok(self.close(merge_block))
    }

    fn contents(&mut self, block: usize, nodes: &mut Vec<Node>) -> Result<Flow> {
        let Block { merge, terminator, ref body, .. } = self.blocks[block];
        nodes.reserve(body.len());
        for &id in &self.insts[body.clone()] {
            self.module.has_debug_nodes |= self.module.is_debug(id);
            nodes.push(if self.module.is_debug(id) { Node::Debug(id) } else { Node::Inst(id) });
        }
        let is_switch = self.module[terminator].op() == Op::Switch;
        let merge_block =
            if self.module[merge].op() == Op::SelectionMerge { self.declared(block, 0)? } else { None };
        // A switch's own joins are its cases.
        let joins = if is_switch { &[] } else { &self.vertices[block].joins[..] };
        let is_undeclared = |&join: &usize| Some(join) != merge_block && !self.states[join].arrival.is_some();
        let followers: smallvec::SmallVec<[usize; 2]> =
            joins.iter().copied().filter(is_undeclared).chain(merge_block).collect();
        self.branch_inside(block, &followers, nodes)
    }

    /// Translates the block's terminator inside a construct that ends at each follower, the last outermost.
    fn branch_inside(&mut self, block: usize, followers: &[usize], nodes: &mut Vec<Node>) -> Result<Flow> {
        let Block { merge, terminator, .. } = self.blocks[block];
        let is_selection = self.module[merge].op() == Op::SelectionMerge;
        match (self.module[terminator].op(), followers) {
            (Op::Switch, _) if is_selection => self.switch(block, followers.first().copied(), nodes),
            (Op::Switch, _) => {
                Err(self.source.malformed(terminator, "a switch must have a merge instruction"))
            }
            (Op::BranchConditional, [] | [_]) if is_selection => {
                self.selection(block, followers.first().copied(), nodes)
            }
            (_, &[ref inner @ .., outermost]) => {
                let merge = self.open(Some(outermost));
                let region = self.region_with(|this, nodes| this.branch_inside(block, inner, nodes))?;
                nodes.push(self.module.edit().block(merge, region.nodes, region.end).into());
                Ok(self.close(Some(outermost)))
            }
            (Op::Branch, []) => self.branch(block, self.find(self.module.arg(terminator, 0), terminator)?),
            (Op::BranchConditional, []) => self.conditional_exit(block, nodes),
            (_, []) => Ok(Flow::End(terminator)),
        }
    }

    fn conditional_targets(&self, block: usize) -> Result<[usize; 2]> {
        let terminator = self.blocks[block].terminator;
        let find = |position| self.find(self.module.arg(terminator, position), terminator);
        Ok([find(1)?, find(2)?])
    }

    /// Turns the block's terminator into the head of its construct.
    fn head(&mut self, block: usize) -> Id {
        let Block { merge, terminator, .. } = self.blocks[block];
        let is_selection = self.module[merge].op() == Op::SelectionMerge;
        let mut literals =
            Literals::from_slice(if is_selection { self.module.literals(merge) } else { &[0] });
        if self.module[terminator].op() == Op::BranchConditional {
            literals.extend_from_slice(self.module.literals(terminator));
        }
        self.module.set_operands(terminator, &[self.module.arg(terminator, 0)], &literals);
        terminator
    }

    fn selection(&mut self, block: usize, merge_block: Option<usize>, nodes: &mut Vec<Node>) -> Result<Flow> {
        let targets = self.conditional_targets(block)?;
        let merge = self.open(merge_block);
        let arm = |this: &mut Self, to| this.region_with(|this, _| this.branch(block, to));
        let first = arm(self, targets[0])?;
        let construct = if targets[0] == targets[1] {
            self.module.edit().block(merge, first.nodes, first.end)
        } else {
            let regions = vec![first, arm(self, targets[1])?];
            Construct { kind: Kind::If, head: self.head(block), merge, regions }
        };
        nodes.push(construct.into());
        Ok(self.close(merge_block))
    }

    /// A conditional branch without a merge: one target is a way out, and the region goes on with the other.
    fn conditional_exit(&mut self, block: usize, nodes: &mut Vec<Node>) -> Result<Flow> {
        let targets = self.conditional_targets(block)?;
        if targets[0] == targets[1] {
            return self.branch(block, targets[0]);
        }
        // Of two ways out, the one that leads farther is the exit.
        let reach = targets.map(|to| self.open_label(block, to).and(self.vertices[to].order));
        let exit = usize::from(reach[1] > reach[0]);
        if reach[exit].is_none() {
            return self.selection(block, None, nodes);
        }
        let Flow::End(jump) = self.branch(block, targets[exit])? else {
            return Err(self.unstructured(block));
        };
        let head = self.head(block);
        let condition = self.module.arg(head, 0);
        nodes.push(
            Construct { head, ..self.module.edit().conditional_end(condition, exit == 0, jump) }.into(),
        );
        self.branch(block, targets[1 - exit])
    }

    fn switch(&mut self, header: usize, merge_block: Option<usize>, nodes: &mut Vec<Node>) -> Result<Flow> {
        let merge = self.open(merge_block);
        let cases = self.ordered_cases(header)?;
        let owned: Vec<bool> = cases.iter().map(|case| self.can_own(header, case.0)).collect();
        let labels: Vec<Label> =
            cases.iter().zip(&owned).map(|(case, &owned)| self.open(owned.then_some(case.0))).collect();
        let mut regions = Vec::with_capacity(cases.len());
        for (((block, selectors), is_owned), label) in cases.into_iter().zip(owned).zip(labels) {
            let (entry, start) = if is_owned {
                self.states[block].is_reached = true;
                (self.jump(header, block, label)?, self.close(Some(block)))
            } else {
                (self.module.edit().add_jump(Id::NONE, label, &[]), self.branch(header, block)?)
            };
            regions.push(Region { label, entry, selectors, ..self.region(start)? });
        }
        nodes.push(Construct { kind: Kind::Switch, head: self.head(header), merge, regions }.into());
        Ok(self.close(merge_block))
    }

    /// The targets of a switch with their selectors, each followed by the one it falls through to.
    fn ordered_cases(&self, header: usize) -> Result<Vec<(usize, Vec<Selector>)>> {
        let switch = self.blocks[header].terminator;
        let (mut targets, mut selectors) = (Vec::new(), FxHashMap::<usize, Vec<Selector>>::default());
        for (selector, label) in switch_targets(self.source, self.module, switch)? {
            let target = self.find(label, switch)?;
            selectors
                .entry(target)
                .or_insert_with(|| {
                    targets.push(target);
                    Vec::new()
                })
                .push(selector);
        }
        let mut falls_to = FxHashMap::default();
        let mut chain_starts = Vec::new();
        for &target in &targets {
            let source = self.vertices[target].predecessors.iter().find(|&&block| block != header);
            match source.filter(|_| self.can_own(header, target)) {
                Some(&source) => {
                    let mut case = source;
                    while self.vertices[case].dominator != header {
                        case = self.vertices[case].dominator;
                    }
                    falls_to.insert(case, target);
                }
                None => chain_starts.push(target),
            }
        }
        let chains = chain_starts
            .into_iter()
            .flat_map(|start| std::iter::successors(Some(start), |case| falls_to.get(case).copied()));
        let cases: Vec<_> = chains.filter_map(|case| selectors.remove_entry(&case)).collect();
        if selectors.is_empty() { Ok(cases) } else { Err(self.unstructured(header)) }
    }
}
