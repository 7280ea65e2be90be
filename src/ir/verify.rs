//! Checks the rules of the IR: on every input, and after every pass in tests.

use spirv::Op;

use super::typing::{Rule, check_operand, check_types, require};
use super::{Construct, Dominance, Flags, Function, Id, IdMap, Kind, Module, Node, Point, Region, Selector};

pub struct Violation {
    pub inst: Id,
    pub rule: &'static str,
}

type Checked = Result<(), Violation>;

pub fn verify(module: &Module, function: &Function) -> Checked {
    let extent = module.extent_for(function);
    let mut verifier = Verifier {
        module,
        function,
        dominance: Dominance::default(),
        defined_at: IdMap::new(extent),
        is_open: IdMap::new(extent),
    };
    let signature = module.args(module.arg(function.id, 0));
    let types = std::iter::once(function.id).chain(function.params.iter().copied()).map(|id| module[id].ty);
    blame(function.id, require(types.eq(signature.iter().copied()), "a function must match its type"))?;
    function.params.iter().try_for_each(|&param| verifier.define(param))?;
    verifier.region(&function.body, Id::NONE)
}

struct Verifier<'a> {
    module: &'a Module,
    function: &'a Function,
    dominance: Dominance,
    defined_at: IdMap<Option<Point>>,
    /// The labels that a jump may go to from here.
    is_open: IdMap<bool>,
}

fn blame(inst: Id, rule: Rule) -> Checked {
    rule.map_err(|rule| Violation { inst, rule })
}

impl Verifier<'_> {
    /// `repeat` is the loop body's label if this is a continuing region.
    fn region(&mut self, region: &Region, repeat: Id) -> Checked {
        for node in &region.nodes {
            match node {
                Node::Inst(id) => {
                    let op = self.module[*id].op;
                    let is_placeable = !matches!(op, Op::Phi | Op::Label | Op::Branch);
                    blame(
                        *id,
                        require(is_placeable, "a phi, label or jump cannot stand among instructions"),
                    )?;
                    self.inst(*id)?;
                }
                Node::Construct(construct) => self.construct(construct)?,
            }
        }
        self.inst(region.end)?;
        match (self.module.target(region.end), self.module[region.end].op) {
            (Some(label), _) => {
                let is_open = self.is_open[label] || label == repeat;
                blame(
                    region.end,
                    require(is_open, "a branch must follow the structure of the control flow"),
                )?;
                self.dominance.jump(label);
                Ok(())
            }
            (None, Op::Return | Op::ReturnValue) => {
                let declared = self.module[self.function.id].ty;
                let fits = match self.module.args(region.end) {
                    &[value] => self.module[value].ty == declared,
                    _ => self.module[declared].op == Op::TypeVoid,
                };
                blame(region.end, require(fits, "a return must match the function's type"))
            }
            (None, _) => Ok(()),
        }
    }

    fn construct(&mut self, construct: &Construct) -> Checked {
        self.inst(construct.head)?;
        blame(construct.head, self.form(construct))?;
        for entry in construct.regions.iter().filter_map(|region| region.entry.get()) {
            self.inst(entry)?;
            self.dominance.jump(self.module.arg(entry, 0));
        }
        let head = self.dominance.here();
        self.is_open[construct.merge] = true;
        for (position, region) in construct.regions.iter().enumerate() {
            let next = construct.regions.get(position + 1).map_or(Id::NONE, |next| next.label);
            let repeat = if construct.kind == Kind::Loop && position == 1 {
                construct.regions[0].label
            } else {
                Id::NONE
            };
            self.arrive(region.label, head)?;
            self.is_open[next] = next.is_some();
            self.region(region, repeat)?;
            self.is_open[next] = false;
        }
        self.is_open[construct.merge] = false;
        self.arrive(construct.merge, head)
    }

    fn form(&self, construct: &Construct) -> Rule {
        let regions = &construct.regions[..];
        let is_entered = |region: &Region| self.module.target(region.entry) == Some(region.label);
        let is_unlabelled = |region: &Region| !region.label.is_some() && !region.entry.is_some();
        let is_well_formed = match (construct.kind, regions) {
            (Kind::If, [_, _]) | (Kind::Block, [_]) => regions.iter().all(is_unlabelled),
            (Kind::Loop, [body, continuing]) => is_entered(body) && continuing.label.is_some(),
            (Kind::Switch, _) => {
                let selectors = regions.iter().flat_map(|case| &case.selectors);
                regions.iter().all(is_entered)
                    && selectors.filter(|&&it| it == Selector::Default).count() == 1
            }
            _ => false,
        };
        require(is_well_formed, "a construct must have the regions of its kind")
    }

    fn arrive(&mut self, label: Id, head: Point) -> Checked {
        self.dominance.arrive(label, head);
        self.module.args(label).iter().try_for_each(|&param| self.define(param))
    }

    #[inline(always)]
    fn inst(&mut self, id: Id) -> Checked {
        let is_jump = self.module[id].op == Op::Branch;
        for &arg in &self.module.args(id)[usize::from(is_jump)..] {
            let is_visible = self.module[arg].is(Flags::GLOBAL)
                || self.defined_at[arg].is_some_and(|point| self.dominance.dominates(point));
            blame(id, require(is_visible, "an operand's definition must dominate its use"))?;
            blame(id, check_operand(&self.module[id], &self.module[arg]))?;
        }
        blame(id, check_types(self.module, id))?;
        self.define(id)
    }

    #[inline]
    fn define(&mut self, id: Id) -> Checked {
        let is_new = self.defined_at[id].replace(self.dominance.here()).is_none();
        blame(
            id,
            require(
                is_new && !self.module[id].is(Flags::GLOBAL),
                "an instruction can stand in one place only",
            ),
        )
    }
}
