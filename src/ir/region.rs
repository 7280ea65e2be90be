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
//! That is more than SPIR-V allows; the `legalize` pass narrows it. A value may be used wherever
//! its definition dominates, which can be after the construct that holds it.

use spirv::Op;

use super::{Flags, Id, Ids, Inst, Location, Module};

const LABEL_WORDS: usize = 2;

#[derive(Clone, Default)]
pub struct Region {
    /// The label at the start of a loop body, a continuing region or a switch case.
    pub label: Id,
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
    pub merge: Id,
    pub regions: Vec<Region>,
}

impl Region {
    pub fn new(nodes: Vec<Node>, end: Id) -> Self {
        Self { nodes, end, ..Self::default() }
    }

    /// Visits every instruction but labels and parameters, definitions before their uses.
    pub fn for_each_inst(&self, visit: &mut impl FnMut(Id)) {
        if self.entry.is_some() {
            visit(self.entry);
        }
        for node in &self.nodes {
            node.for_each_inst(visit);
        }
        visit(self.end);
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
            Node::Inst(_) => None,
        })
    }

    /// Whether the region does nothing before its end.
    pub fn is_empty(&self, module: &Module) -> bool {
        self.nodes.iter().all(|node| node.is_debug(module))
    }

    /// Where the region jumps, if it does nothing else.
    pub fn bare_target(&self, module: &Module) -> Option<Id> {
        module.target(self.end).filter(|_| self.is_empty(module))
    }

    /// Takes off the last node, and any debug information after it, if it is a short exit to another
    /// label than the end's. SPIR-V has one branch for both, which a continuing region must end with.
    pub fn split_off_last_exit(&mut self, module: &Module) -> Vec<Node> {
        let is_exit = |&position: &usize| {
            let exit =
                self.nodes[position].construct().and_then(|it| Some(it.regions[it.short_exit(module)?].end));
            exit.is_some_and(|exit| module.target(exit) != module.target(self.end))
        };
        let last = self.nodes.iter().rposition(|node| !node.is_debug(module)).filter(is_exit);
        last.map_or(Vec::new(), |position| self.nodes.split_off(position))
    }

    pub fn count_jumps_to(&self, module: &Module, label: Id) -> usize {
        let mut count = 0;
        self.for_each_region(&mut |region| count += usize::from(module.target(region.end) == Some(label)));
        count
    }

    /// About how many SPIR-V instructions the region needs. Debug information does not count, so
    /// that it cannot change a decision.
    pub fn size(&self, module: &Module) -> usize {
        let mut size = 0;
        self.for_each_inst(&mut |id| size += usize::from(!module[id].is(Flags::DEBUG)));
        size
    }

    /// About how many words the region needs, again without debug information.
    pub fn words(&self, module: &Module) -> usize {
        let words = |node: &Node| match node {
            Node::Inst(id) => module.words(*id),
            Node::Construct(construct) => construct.words(module),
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
            Self::Construct(_) => None,
        }
    }

    pub fn construct(&self) -> Option<&Construct> {
        match self {
            Self::Construct(construct) => Some(construct),
            Self::Inst(_) => None,
        }
    }

    pub fn is_debug(&self, module: &Module) -> bool {
        matches!(*self, Self::Inst(id) if module[id].is(Flags::DEBUG))
    }

    #[inline(always)]
    pub fn for_each_inst(&self, visit: &mut impl FnMut(Id)) {
        match self {
            Self::Inst(id) => visit(*id),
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
    pub fn block(module: &mut Module, merge: Id, nodes: Vec<Node>, end: Id) -> Self {
        let head = module.add(Inst::new(Op::SelectionMerge, Id::NONE).at(module[end].location), &[], &[0]);
        Self { kind: Kind::Block, head, merge, regions: vec![Region::new(nodes, end)] }
    }

    /// Nested blocks that run labelled regions one after another, starting with the first one's entry.
    pub fn sequence(module: &mut Module, merge: Id, regions: Vec<Region>) -> Self {
        module.bind_params(regions[0].entry);
        let mut regions = regions.into_iter();
        let mut whole = regions.next().unwrap_or_default();
        for Region { label, mut nodes, end, .. } in regions {
            nodes.insert(0, Self::block(module, label, whole.nodes, whole.end).into());
            whole = Region::new(nodes, end);
        }
        Self::block(module, merge, whole.nodes, whole.end)
    }

    /// An `If` that takes `jump` when `condition` is `when`, and otherwise goes on.
    pub fn conditional_jump(module: &mut Module, condition: Id, when: bool, jump: Id) -> Self {
        let location = module[jump].location;
        let head = module.add(Inst::new(Op::BranchConditional, Id::NONE).at(location), &[condition], &[0]);
        let merge = module.add_label(&[]);
        let mut ends = [jump, module.add_jump(merge, &[], location)];
        ends.rotate_left(usize::from(!when));
        Self { kind: Kind::If, head, merge, regions: ends.map(|end| Region::new(Vec::new(), end)).into() }
    }

    /// For an `If` that has no results and does nothing in one arm, the position of the other.
    pub fn only_arm(&self, module: &Module) -> Option<usize> {
        if self.kind != Kind::If || !module.args(self.merge).is_empty() {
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
    pub fn labels(&self) -> impl Iterator<Item = Id> {
        self.regions.iter().filter_map(|region| region.label.get()).chain([self.merge])
    }
}

impl Module {
    /// The words of an instruction in a region. Each value of a jump is an edge of a phi.
    #[inline]
    pub fn words(&self, id: Id) -> usize {
        let (inst, operands) = (&self[id], (self[id].operands.ids + self[id].operands.literals) as usize);
        match inst.op {
            _ if inst.is(Flags::DEBUG) => 0,
            Op::Branch => 2 * operands,
            _ => 1 + operands + 2 * usize::from(inst.ty.is_some()) + 2 * usize::from(inst.glsl.is_some()),
        }
    }

    pub fn add_label(&mut self, params: &[Id]) -> Id {
        self.add(Inst::new(Op::Label, Id::NONE), params, &[])
    }

    pub fn add_param(&mut self, ty: Id) -> Id {
        self.add(Inst::new(Op::Phi, ty), &[], &[])
    }

    /// A new label with new parameters like those of `label`.
    pub fn add_label_like(&mut self, label: Id) -> Id {
        let params: Ids = self.owned_args(label).into_iter().map(|param| self.duplicate(param)).collect();
        self.add_label(&params)
    }

    pub fn add_jump(&mut self, label: Id, values: &[Id], location: Location) -> Id {
        let mut args = Ids::from_slice(&[label]);
        args.extend_from_slice(values);
        self.add(Inst::new(Op::Branch, Id::NONE).at(location), &args, &[])
    }

    /// A jump to `to` that passes on the parameters of `from`.
    pub fn add_forwarding_jump(&mut self, from: Id, to: Id, location: Location) -> Id {
        self.add_jump(to, &self.owned_args(from), location)
    }

    pub fn add_unreachable(&mut self) -> Id {
        self.add(Inst::new(Op::Unreachable, Id::NONE), &[], &[])
    }

    /// The label that a region's end jumps to, if it is a jump.
    #[inline]
    pub fn target(&self, end: Id) -> Option<Id> {
        (self[end].op == Op::Branch).then(|| self.arg(end, 0))
    }

    pub fn jump_values(&self, jump: Id) -> &[Id] {
        &self.args(jump)[1..]
    }

    /// Replaces the parameters of the jump's label by the jump's values, for when it is the only one.
    pub fn bind_params(&mut self, jump: Id) {
        let label = self.arg(jump, 0);
        for (param, value) in self.owned_args(label).into_iter().zip(Ids::from_slice(self.jump_values(jump)))
        {
            self.replace(param, value);
        }
    }

    /// Sends every jump to `from` inside `region` to `to`.
    pub fn redirect(&mut self, region: &Region, from: Id, to: Id) {
        region.for_each_region(&mut |region| {
            if self.target(region.end) == Some(from) {
                self.args_mut(region.end)[0] = to;
            }
        });
    }
}
