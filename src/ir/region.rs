//! Structured control flow: a tree of regions and constructs.
//!
//! Lanes rejoin only at labels, and every label belongs to a construct, so a pass cannot lose a
//! point of reconvergence without removing the construct. Three opcodes have a form of their own:
//!
//! - A *label* is an `OpLabel` whose operands are its *parameters*.
//! - A *parameter* is an `OpPhi` without operands.
//! - A *jump* is an `OpBranch` whose operands are a label and a value for each parameter.
//!
//! A jump may go to the merge of any enclosing construct, to the continuing region of an enclosing
//! loop, from the end of that region to the loop's body, or from a switch case to the next one.
//! That is more than SPIR-V allows; the `conform` pass narrows it. A value may be used wherever
//! its definition dominates, which can be after the construct that holds it.

use spirv::{LoopControl, Op, SelectionControl};

use super::{Flags, Id, Label, Module};

const LABEL_WORDS: usize = 2;

#[derive(Clone, Default)]
pub struct Region {
    /// The label at the start of a loop body, a continuing region or a switch case.
    pub label: Label,
    /// The jump from the construct's head to `label`, for a loop body or a switch case.
    pub entry: Id,
    /// What leads to a switch case.
    pub selectors: Vec<Selector>,
    pub nodes: Vec<Node>,
    /// A jump, a return, `OpUnreachable`, or an instruction that halts the invocation.
    pub end: Id,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Selector {
    Default,
    Value(u64),
}

#[derive(Clone)]
pub enum Node {
    /// An `OpVariable` stands where its scope begins, and holds nothing from an earlier visit.
    Inst(Id),
    Construct(Box<Construct>),
    /// A `DebugDeclare` or `DebugValue`. Walks over the code leave it out, so it can change no decision,
    /// and the editor mends it after each pass.
    Debug(Id),
}

/// What can be asked of a run of nodes.
pub trait Nodes {
    /// The nodes that are not debug information.
    fn code(&self) -> impl DoubleEndedIterator<Item = &Node> + Clone;

    /// The last of those with its position, if it is a construct.
    fn last_construct(&self) -> Option<(usize, &Construct)>;

    fn has_code(&self) -> bool {
        self.code().next().is_some()
    }
}

impl Nodes for [Node] {
    #[inline]
    fn code(&self) -> impl DoubleEndedIterator<Item = &Node> + Clone {
        self.iter().filter(|node| !matches!(node, Node::Debug(_)))
    }

    #[inline]
    fn last_construct(&self) -> Option<(usize, &Construct)> {
        let position = self.iter().rposition(|node| !matches!(node, Node::Debug(_)))?;
        Some((position, self[position].construct()?))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    /// Two regions: for true and for false.
    If,
    /// One region a case, ordered so that fallthrough goes to the next.
    Switch,
    /// Two regions: the body and the continuing region.
    Loop,
    /// One region, which jumps can leave early.
    Block,
}

#[derive(Clone)]
pub struct Construct {
    pub kind: Kind,
    /// Holds the condition or selector, and as literals the selection or loop control.
    /// An `If` may add two branch weights.
    pub head: Id,
    /// The label after the construct. Its parameters are the construct's results.
    pub merge: Label,
    pub regions: Vec<Region>,
}

impl Region {
    pub fn new(nodes: Vec<Node>, end: Id) -> Self {
        Self { nodes, end, ..Self::default() }
    }

    /// Visits every instruction but labels, parameters and debug nodes, definitions before their uses.
    pub fn for_each_inst(&self, visit: &mut impl FnMut(Id)) {
        if self.entry.is_some() {
            visit(self.entry);
        }
        for node in &self.nodes {
            node.for_each_inst(visit);
        }
        visit(self.end);
    }

    /// The same with the debug nodes.
    pub fn for_each_inst_and_debug(&self, visit: &mut impl FnMut(Id)) {
        self.entry.get().into_iter().for_each(&mut *visit);
        for node in &self.nodes {
            match node {
                Node::Inst(id) | Node::Debug(id) => visit(*id),
                Node::Construct(construct) => {
                    visit(construct.head);
                    construct.regions.iter().for_each(|region| region.for_each_inst_and_debug(visit));
                }
            }
        }
        visit(self.end);
    }

    pub fn any_inst(&self, mut is_wanted: impl FnMut(Id) -> bool) -> bool {
        self.search(&mut is_wanted)
    }

    fn search(&self, is_wanted: &mut impl FnMut(Id) -> bool) -> bool {
        self.entry.is_some() && is_wanted(self.entry)
            || self.nodes.iter().any(|node| match node {
                Node::Inst(id) => is_wanted(*id),
                Node::Construct(it) => {
                    is_wanted(it.head) || it.regions.iter().any(|inner| inner.search(is_wanted))
                }
                Node::Debug(_) => false,
            })
            || is_wanted(self.end)
    }

    /// Removes the instructions that `keep` refuses, here and in every region inside.
    pub fn retain_insts(&mut self, mut keep: impl FnMut(Id) -> bool) {
        self.for_each_region_mut(&mut |region| region.nodes.retain(|node| node.inst().is_none_or(&mut keep)));
    }

    pub fn prepend(&mut self, insts: impl IntoIterator<Item = Id>) {
        self.nodes.splice(0..0, insts.into_iter().map(Node::Inst));
    }

    /// Puts each instruction in front of the node at its position. The positions must ascend.
    pub fn insert_all(&mut self, insts: Vec<(usize, Id)>) {
        if insts.is_empty() {
            return;
        }
        let mut insts = insts.into_iter().peekable();
        let room = Vec::with_capacity(self.nodes.len() + insts.len());
        for (position, node) in std::mem::replace(&mut self.nodes, room).into_iter().enumerate() {
            self.nodes
                .extend(std::iter::from_fn(|| Some(Node::Inst(insts.next_if(|it| it.0 == position)?.1))));
            self.nodes.push(node);
        }
        self.nodes.extend(insts.map(|it| Node::Inst(it.1)));
    }

    /// The instructions that stand directly in the region, with their positions.
    pub fn insts(&self) -> impl Iterator<Item = (usize, Id)> {
        self.nodes.iter().enumerate().filter_map(|(position, node)| Some((position, node.inst()?)))
    }

    /// Visits this region and every one inside it, outer ones first.
    pub fn for_each_region(&self, visit: &mut impl FnMut(&Region)) {
        visit(self);
        for construct in self.constructs() {
            construct.regions.iter().for_each(|region| region.for_each_region(visit));
        }
    }

    /// Visits every region inside this one and then itself, so that nodes added are not visited.
    pub fn for_each_region_mut(&mut self, visit: &mut impl FnMut(&mut Region)) {
        for construct in self.constructs_mut() {
            construct.regions.iter_mut().for_each(|region| region.for_each_region_mut(visit));
        }
        visit(self);
    }

    pub fn constructs(&self) -> impl Iterator<Item = &Construct> {
        self.nodes.iter().filter_map(Node::construct)
    }

    pub fn constructs_mut(&mut self) -> impl Iterator<Item = &mut Construct> {
        self.nodes.iter_mut().filter_map(|node| match node {
            Node::Construct(construct) => Some(&mut **construct),
            Node::Inst(_) | Node::Debug(_) => None,
        })
    }

    /// Whether the region does nothing before its end.
    pub fn is_empty(&self) -> bool {
        !self.nodes.has_code()
    }

    /// Where the region jumps, if it does nothing else.
    pub fn bare_target(&self, module: &Module) -> Option<Label> {
        module.target(self.end).filter(|_| self.is_empty())
    }

    /// Takes off the last node, and any debug information after it, if it is a short exit to another
    /// label than the end's. SPIR-V has one branch for both, which a continuing region must end with.
    pub fn split_off_last_exit(&mut self, module: &Module) -> Vec<Node> {
        let exit = self.nodes.last_construct().filter(|(_, last)| {
            last.short_exit(module)
                .is_some_and(|arm| module.target(last.regions[arm].end) != module.target(self.end))
        });
        let position = exit.map_or(self.nodes.len(), |it| it.0);
        self.nodes.split_off(position)
    }

    pub fn count_jumps_to(&self, module: &Module, label: Label) -> usize {
        let mut count = 0;
        self.for_each_region(&mut |region| count += usize::from(module.target(region.end) == Some(label)));
        count
    }

    /// About how many SPIR-V instructions the region needs. Debug information does not count, so
    /// that it cannot change a decision.
    pub fn size(&self) -> usize {
        let mut size = 0;
        self.for_each_inst(&mut |_| size += 1);
        size
    }

    /// About how many words the region needs, again without debug information.
    pub fn words(&self, module: &Module) -> usize {
        let words = |node: &Node| match node {
            Node::Inst(id) => module.words(*id),
            Node::Construct(construct) => construct.words(module),
            Node::Debug(_) => 0,
        };
        LABEL_WORDS + self.nodes.iter().map(words).sum::<usize>() + module.words(self.end)
    }

    pub fn has_loop(&self) -> bool {
        self.constructs().any(|it| it.kind == Kind::Loop || it.regions.iter().any(Self::has_loop))
    }

    /// How deeply constructs nest.
    pub fn depth(&self) -> usize {
        self.constructs()
            .flat_map(|construct| &construct.regions)
            .map(|region| 1 + region.depth())
            .max()
            .unwrap_or(0)
    }
}

impl Node {
    pub fn inst(&self) -> Option<Id> {
        match *self {
            Self::Inst(id) => Some(id),
            Self::Construct(_) | Self::Debug(_) => None,
        }
    }

    pub fn construct(&self) -> Option<&Construct> {
        match self {
            Self::Construct(construct) => Some(construct),
            Self::Inst(_) | Self::Debug(_) => None,
        }
    }

    #[inline(always)]
    pub fn for_each_inst(&self, visit: &mut impl FnMut(Id)) {
        match self {
            Self::Inst(id) => visit(*id),
            Self::Debug(_) => {}
            Self::Construct(construct) => {
                visit(construct.head);
                construct.regions.iter().for_each(|region| region.for_each_inst(visit));
            }
        }
    }
}

impl From<Construct> for Node {
    fn from(construct: Construct) -> Self {
        Self::Construct(Box::new(construct))
    }
}

impl Construct {
    /// The body of a loop.
    pub fn body(&self) -> &Region {
        &self.regions[0]
    }

    /// The region of a loop that `continue` goes to.
    pub fn continuing(&self) -> &Region {
        &self.regions[1]
    }

    pub fn body_and_continuing(&mut self) -> [&mut Region; 2] {
        self.regions.get_disjoint_mut([0, 1]).expect("a loop has two regions")
    }

    /// The parameters of the labels of this construct, and of every one inside it.
    pub fn for_each_param(&self, module: &Module, mut visit: impl FnMut(Id)) {
        self.for_each_label(&mut |label| module.params(label).iter().copied().for_each(&mut visit));
    }

    /// The condition of an `If`, or the selector of a `Switch`.
    pub fn condition(&self, module: &Module) -> Id {
        module.arg(self.head, 0)
    }

    pub fn selection_control(&self, module: &Module) -> SelectionControl {
        SelectionControl::from_bits_truncate(module.literals(self.head)[0])
    }

    pub fn loop_control(&self, module: &Module) -> LoopControl {
        LoopControl::from_bits_truncate(module.literals(self.head)[0])
    }

    pub fn has_weights(&self, module: &Module) -> bool {
        module.literals(self.head).len() > 1
    }

    /// Whether all lanes of a subgroup have been shown to take the same arm.
    pub fn is_uniform(&self, module: &Module) -> bool {
        module[self.head].is(Flags::UNIFORM)
    }

    /// Visits the labels of this construct and of every one inside it.
    pub fn for_each_label(&self, visit: &mut impl FnMut(Label)) {
        self.labels().for_each(&mut *visit);
        self.regions.iter().flat_map(Region::constructs).for_each(|inner| inner.for_each_label(visit));
    }

    /// For an `If` that has no results and does nothing in one arm, the position of the other.
    pub fn only_arm(&self, module: &Module) -> Option<usize> {
        if self.kind != Kind::If || !module.params(self.merge).is_empty() {
            return None;
        }
        self.regions.iter().position(|arm| arm.bare_target(module) == Some(self.merge)).map(|idle| 1 - idle)
    }

    /// For an `If` that only jumps elsewhere or goes on, the position of the arm that jumps.
    /// SPIR-V needs no merge for it.
    pub fn short_exit(&self, module: &Module) -> Option<usize> {
        self.only_arm(module)
            .filter(|&arm| self.regions[arm].bare_target(module).is_some_and(|to| to != self.merge))
    }

    /// About how many words the construct needs, without debug information.
    pub fn words(&self, module: &Module) -> usize {
        const BRANCH_WORDS: usize = 4;
        const MERGE_WORDS: usize = 3;
        const PHI_WORDS: usize = 3;
        if let Some(arm) = self.short_exit(module) {
            return BRANCH_WORDS + module.words(self.regions[arm].end);
        }
        let region_words = |region: &Region| {
            // An arm that goes straight to the merge needs no block.
            let is_direct = self.kind == Kind::If && region.bare_target(module) == Some(self.merge);
            let entry = region.entry.get().map_or(0, |entry| module.words(entry));
            entry + region.words(module) - if is_direct { 2 * LABEL_WORDS } else { 0 }
        };
        let params: usize = self.labels().map(|label| module.args(label).len()).sum();
        let regions: usize = self.regions.iter().map(region_words).sum();
        MERGE_WORDS + BRANCH_WORDS + regions + LABEL_WORDS + params * PHI_WORDS
    }

    /// The merge, and the label of each region that has one.
    pub fn labels(&self) -> impl Iterator<Item = Label> {
        self.regions.iter().filter_map(|region| region.label.get()).chain([self.merge])
    }
}

impl Module {
    /// The words of an instruction in a region. Each value of a jump is an edge of a phi.
    #[inline]
    pub fn words(&self, id: Id) -> usize {
        let (inst, operands) = (&self[id], (self[id].operands.ids + self[id].operands.literals) as usize);
        match inst.op {
            Op::Branch => 2 * operands,
            _ => 1 + operands + 2 * usize::from(inst.ty.is_some()) + 2 * usize::from(inst.glsl().is_some()),
        }
    }

    #[inline(always)]
    pub fn params(&self, label: Label) -> &[Id] {
        self.args(label)
    }

    /// The label that a region's end jumps to, if it is a jump.
    #[inline]
    pub fn target(&self, end: Id) -> Option<Label> {
        (self[end].op == Op::Branch).then(|| Label(self.arg(end, 0)))
    }

    #[inline]
    pub fn jump_values(&self, jump: Id) -> &[Id] {
        &self.args(jump)[1..]
    }

    /// Each parameter of the label with the value that `end` gives it. None, unless `end` is a jump.
    #[inline]
    pub fn bindings(&self, end: Id) -> impl Iterator<Item = (Id, Id)> {
        let (params, values) =
            self.target(end).map_or_else(Default::default, |it| (self.params(it), self.jump_values(end)));
        params.iter().copied().zip(values.iter().copied())
    }
}
