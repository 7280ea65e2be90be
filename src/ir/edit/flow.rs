//! Labels, jumps and constructs.

use spirv::Op;

use super::Editor;
use crate::ir::{Construct, Flags, Id, Ids, Inst, Kind, Label, Node, Region, Selector, Type, View};

impl Editor {
    pub fn add_label(&mut self, params: &[Id]) -> Label {
        Label(self.raw().add(Inst::new(Op::Label, Type::NONE), params, &[]))
    }

    /// A parameter for a label, as precise as `like`.
    pub fn add_param(&mut self, ty: Type, like: Id) -> Id {
        let precision = self[like].flags & Flags::RELAXED_PRECISION;
        let param = self.raw().add(Inst::new(Op::Phi, ty).flagged(precision), &[], &[]);
        self.name_after(param, like);
        param
    }

    /// A new label with new parameters like those of `label`.
    pub fn add_label_like(&mut self, label: Label) -> Label {
        let params: Ids = self.owned_args(label).into_iter().map(|param| self.duplicate(param)).collect();
        self.add_label(&params)
    }

    pub fn add_jump(&mut self, origin: Id, label: Label, values: &[Id]) -> Id {
        let mut args = Ids::from_slice(&[label.0]);
        args.extend_from_slice(values);
        let jump = Inst::new(Op::Branch, Type::NONE).at(self[origin].location);
        self.raw().add(jump, &args, &[])
    }

    /// A jump to `to` that passes on the parameters of `from`.
    pub fn add_forwarding_jump(&mut self, origin: Id, from: Label, to: Label) -> Id {
        self.add_jump(origin, to, &self.owned_args(from))
    }

    pub fn add_unreachable(&mut self) -> Id {
        self.build(Id::NONE, View::Unreachable)
    }

    /// Each jump to the label must get as many more values.
    pub fn push_params(&mut self, label: Label, params: &[Id]) {
        self.raw().push_args(label.0, params);
    }

    pub fn push_values(&mut self, jump: Id, values: &[Id]) {
        self.raw().push_args(jump, values);
    }

    /// Keeps the parameters at the positions that `keep` accepts. Each jump to the label must do the same.
    pub fn retain_params(&mut self, label: Label, keep: impl Fn(usize) -> bool) {
        self.raw().retain_args(label, keep);
    }

    pub fn retain_values(&mut self, jump: Id, keep: impl Fn(usize) -> bool) {
        self.raw().retain_args(jump, |position| position == 0 || keep(position - 1));
    }

    /// Replaces the parameters of the jump's label by the jump's values, for when it is the only one.
    pub fn bind_params(&mut self, jump: Id) {
        for (param, value) in self.bindings(jump).collect::<smallvec::SmallVec<[_; 8]>>() {
            self.replace(param, value);
        }
    }

    pub fn retarget(&mut self, jump: Id, label: Label, values: &[Id]) {
        self.raw().set_args(jump, &[&[label.0], values].concat());
    }

    /// Sends every jump to `from` inside `region` to `to`.
    pub fn redirect(&mut self, region: &Region, from: Label, to: Label) {
        region.for_each_region(&mut |region| {
            if self.target(region.end) == Some(from) {
                self.raw().args_mut(region.end)[0] = to.0;
            }
        });
    }

    pub fn block(&mut self, merge: Label, nodes: Vec<Node>, end: Id) -> Construct {
        let head = Inst::new(Op::SelectionMerge, Type::NONE).at(self[end].location);
        let head = self.raw().add(head, &[], &[0]);
        Construct { kind: Kind::Block, head, merge, regions: vec![Region::new(nodes, end)] }
    }

    /// Nested blocks that run labelled regions one after another, starting with the first one's entry.
    pub fn sequence(&mut self, merge: Label, regions: Vec<Region>) -> Construct {
        self.bind_params(regions[0].entry);
        let mut regions = regions.into_iter();
        let mut whole = regions.next().unwrap_or_default();
        for Region { label, mut nodes, end, .. } in regions {
            nodes.insert(0, self.block(label, whole.nodes, whole.end).into());
            whole = Region::new(nodes, end);
        }
        self.block(merge, whole.nodes, whole.end)
    }

    /// An `If` that ends in `end` when `condition` is `when`, and otherwise goes on.
    pub fn conditional_end(&mut self, condition: Id, when: bool, end: Id) -> Construct {
        let head = Inst::new(Op::BranchConditional, Type::NONE).at(self[end].location);
        let (head, merge) = (self.raw().add(head, &[condition], &[0]), self.add_label(&[]));
        let mut ends = [end, self.add_jump(end, merge, &[])];
        ends.rotate_left(usize::from(!when));
        Construct {
            kind: Kind::If,
            head,
            merge,
            regions: ends.map(|end| Region::new(Vec::new(), end)).into(),
        }
    }

    /// An `If` that runs `nodes` when `condition` holds. Each result has a value from there, and one for the other way.
    pub fn when(&mut self, origin: Id, condition: Id, nodes: Vec<Node>, results: &[[Id; 2]]) -> Construct {
        let params: Ids = results.iter().map(|it| self.add_param(self.type_of(it[0]), Id::NONE)).collect();
        let head = Inst::new(Op::BranchConditional, Type::NONE).at(self[origin].location);
        let (head, merge) = (self.raw().add(head, &[condition], &[0]), self.add_label(&params));
        let [yes, no] = [0, 1]
            .map(|way| self.add_jump(origin, merge, &results.iter().map(|it| it[way]).collect::<Ids>()));
        Construct {
            kind: Kind::If,
            head,
            merge,
            regions: vec![Region::new(nodes, yes), Region::new(Vec::new(), no)],
        }
    }

    /// Gives an `If` the opposite condition, and swaps its arms. It must have no weights.
    pub fn invert(&mut self, construct: &mut Construct, opposite: Id) {
        self.raw().args_mut(construct.head)[0] = opposite;
        construct.regions.swap(0, 1);
    }

    /// Gives an `If` a condition that other lanes decide. What was known of the old one is forgotten.
    pub fn set_condition(&mut self, construct: &Construct, condition: Id) {
        let control = self.literals(construct.head)[0];
        self.raw().set_operands(construct.head, &[condition], &[control]);
        self.0[construct.head].flags -= Flags::UNIFORM;
    }

    pub fn mark_uniform(&mut self, construct: &Construct) {
        self.raw()[construct.head].flags |= Flags::UNIFORM;
    }

    /// SPIR-V has no block, but a switch with one case does the same.
    pub fn turn_into_switch(&mut self, block: &mut Construct) {
        let (zero, head) =
            (self.u32_constant(0), Inst::new(Op::Switch, Type::NONE).at(self[block.head].location));
        (block.kind, block.head) = (Kind::Switch, self.raw().add(head, &[zero], &[0]));
        let case = &mut block.regions[0];
        case.label = self.add_label(&[]);
        case.entry = self.add_jump(block.head, case.label, &[]);
        case.selectors = vec![Selector::Default];
    }
}
