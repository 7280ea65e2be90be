//! Checks the rules of the IR: on every input, and after every pass under `--check-ir`.

use spirv::Op;

use super::typing::{Rule, check_operand, check_types, require};
use super::{
    Construct, Dominance, Flags, Function, Id, IdMap, Kind, Label, Module, Node, Point, Program, Region,
    Selector,
};

#[derive(Clone, Copy)]
pub struct Violation {
    pub inst: Id,
    pub rule: &'static str,
}

type Checked = Result<(), Violation>;

pub fn validate(module: &Module, function: &Function) -> Checked {
    let extent = module.extent_for(function);
    let mut validator = Validator {
        module,
        function,
        dominance: Dominance::default(),
        defined_at: IdMap::new(extent),
        is_open: IdMap::new(extent),
    };
    let signature = module.signature(function.id);
    let types = std::iter::once(function.id).chain(function.params.iter().copied()).map(|id| module[id].ty);
    blame(function.id, require(types.eq(signature.iter().copied()), "a function must match its type"))?;
    function.params.iter().try_for_each(|&param| validator.define(param))?;
    validator.region(&function.body, Label::NONE)
}

/// Checks each function, and that all which the module names outside functions, or as a global inside
/// them, is still declared.
pub fn validate_program(Program { module, functions }: &Program) -> Checked {
    functions.iter().try_for_each(|function| validate(module, function))?;
    let sections = [&module.imports, &module.sources, &module.alias_scopes, &module.globals];
    let mut is_declared = IdMap::<bool>::new(module.extent());
    let declared = sections.into_iter().flatten().copied().chain(functions.iter().map(|it| it.id));
    declared.chain([Id::NONE, module.own_block]).for_each(|id| is_declared[id] = true);
    let check = |id: Id| {
        // Debug information forgets a function only at the very end.
        let is_there = |named: Id| {
            !module[named].is(Flags::GLOBAL)
                || is_declared[named]
                || module[id].is(Flags::DEBUG) && module[named].op == Op::Function
        };
        let is_whole = is_there(module[id].ty.0) && module.args(id).iter().all(|&arg| is_there(arg));
        blame(id, require(is_whole, "a declaration stays while anything names it"))
    };
    sections
        .into_iter()
        .chain([&module.entry_points, &module.modes])
        .flatten()
        .try_for_each(|&id| check(id))?;
    module.globals.iter().try_for_each(|&id| blame(id, check_types(module, id)))?;
    let mut checked = Ok(());
    for function in functions {
        function.body.for_each_inst_and_debug(&mut |id| checked = checked.and_then(|()| check(id)));
    }
    checked
}

struct Validator<'a> {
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

impl Validator<'_> {
    /// `repeat` is the loop body's label if this is a continuing region.
    fn region(&mut self, region: &Region, repeat: Label) -> Checked {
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
                Node::Debug(id) => self.inst(*id)?,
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
            self.dominance.jump(Label(self.module.arg(entry, 0)));
        }
        let head = self.dominance.here();
        self.is_open[construct.merge] = true;
        for (position, region) in construct.regions.iter().enumerate() {
            let next = construct.regions.get(position + 1).map_or(Label::NONE, |next| next.label);
            let repeat = if construct.kind == Kind::Loop && position == 1 {
                construct.regions[0].label
            } else {
                Label::NONE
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

    fn arrive(&mut self, label: Label, head: Point) -> Checked {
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
