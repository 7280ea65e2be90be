//! Splits local aggregates into their members, and turns variables into SSA values.
//!
//! ```text
//! var s; s.a = 1; if c { s.a = 2 }; use(s.a)     =>     if c { jump(2) } else { jump(1) } (a); use(a)
//! ```
//!
//! No other invocation can see a Function or Private variable, so only its own loads and stores
//! matter. A member whose address escapes, or that is indexed dynamically, becomes a variable of its
//! own, and the others are still promoted. A variable whose phis would cost too much stays whole.

mod cost;
mod slots;
mod survey;

use spirv::Op;

use super::{Context, Prospect};
use crate::ir::{
    Construct, DebugOp, Flags, Function, Id, IdLists, Ids, Inst, Kind, Literals, Location, Module, Node,
    Region,
};
use crate::options::Pass;
pub(super) use cost::{MAX_PHI_EDGES, fits_variable};
use slots::Slots;
use survey::{Pointer, Survey};

/// With an index.
const DEBUG_VALUE_WORDS: usize = 9;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    All,
    Analysis,
    /// Only the variables that passes made. This adds no instruction and changes no control flow.
    Spills,
}

pub struct Outcome {
    pub prospect: Prospect,
    /// Some variable is still in memory, and may be promoted once other passes have run.
    pub has_leftovers: bool,
}

pub fn run(module: &mut Module, function: &mut Function, context: &Context) -> Outcome {
    promote(module, function, context, Scope::All)
}

pub fn spills(module: &mut Module, function: &mut Function, context: &Context) {
    promote(module, function, context, Scope::Spills);
}

/// Leaves each load in its place as a copy, so that a report can still speak of it.
pub fn for_analysis(module: &mut Module, function: &mut Function, context: &Context) -> Outcome {
    promote(module, function, context, Scope::Analysis)
}

fn promote(module: &mut Module, function: &mut Function, context: &Context, scope: Scope) -> Outcome {
    let mut survey = Survey::new(module, context, scope, function);
    let removed_words = if scope == Scope::Analysis { 0 } else { cost::choose(module, context, &mut survey) };
    let has_work = survey.variables.iter().any(|variable| survey.changes(variable));
    let outcome = Outcome {
        prospect: Prospect::good_if(has_work),
        has_leftovers: survey.parts.iter().any(|part| part.stays_in_memory),
    };
    if !has_work {
        return outcome;
    }
    let mut promoter = Promoter {
        carried: survey.carried(module),
        module,
        context,
        survey: &survey,
        slots: Slots::new(&survey),
        pieces: vec![Id::NONE; survey.parts.len()],
        constructs_seen: 0,
        added_words: 0,
        debug_declares: IdLists::default(),
        out: Vec::new(),
        location: Location::default(),
        keeps_loads: scope == Scope::Analysis,
    };
    for variable in survey.variables.iter().filter(|variable| survey.changes(variable)) {
        context.count(if survey.parts[variable.root].members.is_empty() {
            Pass::Promote
        } else {
            Pass::SplitAggregates
        });
        if promoter.module[variable.id].is(Flags::GLOBAL) {
            promoter.declare(variable.id, variable.root);
        }
    }
    let initializers = std::mem::take(&mut promoter.out);
    promoter.region(&mut function.body, Id::NONE);
    function.body.nodes.splice(0..0, initializers);
    context.budget.code.settle(promoter.added_words + promoter.slots.phi_words, removed_words);
    outcome
}

struct Promoter<'a> {
    module: &'a mut Module,
    context: &'a Context<'a>,
    survey: &'a Survey,
    slots: Slots<'a>,
    /// The new variable for each part that stays in memory.
    pieces: Vec<Id>,
    /// What [`Survey::carried`] says of the loops that are still to come.
    carried: Vec<(u32, usize)>,
    constructs_seen: u32,
    added_words: usize,
    debug_declares: IdLists,
    /// The nodes of the region being rewritten.
    out: Vec<Node>,
    location: Location,
    keeps_loads: bool,
}

impl Promoter<'_> {
    /// `label` is where forward jumps enter the region.
    fn region(&mut self, region: &mut Region, label: Id) {
        let outside = self.slots.enter_region();
        self.slots.arrive(self.module, label);
        let outer_nodes = std::mem::replace(&mut self.out, Vec::with_capacity(region.nodes.len()));
        for mut node in std::mem::take(&mut region.nodes) {
            match &mut node {
                Node::Inst(id) if self.absorb(*id) => continue,
                Node::Inst(_) => {}
                Node::Construct(construct) => self.construct(construct),
            }
            self.out.push(node);
        }
        region.nodes = std::mem::replace(&mut self.out, outer_nodes);
        self.module.resolve_args(region.end);
        if self.module.target(region.end).is_some() {
            self.slots.jump(self.module, region.end);
        }
        self.slots.leave_region(outside);
    }

    fn construct(&mut self, construct: &mut Construct) {
        self.module.resolve_args(construct.head);
        construct.regions.iter().for_each(|region| self.module.resolve_args(region.entry));
        let first_forward = usize::from(construct.kind == Kind::Loop);
        self.constructs_seen += 1;
        let (number, span) = (self.constructs_seen, &self.survey.constructs[self.constructs_seen as usize]);
        if construct.kind == Kind::Loop {
            let parts = std::iter::from_fn(|| self.carried.pop_if(|it| it.0 == number).map(|it| it.1));
            self.slots.carry(self.module, construct.regions[0].entry, parts.collect());
        }
        self.slots.open(construct.merge, span.end + 1);
        for region in construct.regions[first_forward..].iter().filter(|region| region.label.is_some()) {
            let is_continuing = construct.kind == Kind::Loop;
            self.slots.open(region.label, if is_continuing { span.last_region_start } else { span.start });
            if region.entry.is_some() {
                self.slots.jump(self.module, region.entry);
            }
        }
        for (position, region) in construct.regions.iter_mut().enumerate() {
            self.region(region, if position < first_forward { Id::NONE } else { region.label });
        }
        self.slots.leave_construct();
        self.slots.arrive(self.module, construct.merge);
    }

    /// Returns true if the instruction is no longer needed.
    #[inline(always)]
    fn absorb(&mut self, id: Id) -> bool {
        self.module.resolve_args(id);
        let inst = &self.module[id];
        let subject = match inst.op {
            Op::Load | Op::Store => self.module.arg(id, 0),
            Op::Variable | Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject => id,
            _ if inst.is(Flags::DEBUG) => self.module.arg(id, 2),
            _ => return false,
        };
        let survey = self.survey;
        let Some(pointer) = survey.pointer(subject).filter(|&it| survey.changes(survey.variable(it))) else {
            return false;
        };
        let (inst, (part, rest)) = (*inst, survey.locate(self.module, pointer));
        let stays_in_memory = survey.parts[part].stays_in_memory;
        self.location = inst.location;
        match inst.op {
            Op::Variable => self.declare(id, part),
            _ if inst.is(Flags::DEBUG) => self.debug_declare(id, pointer),
            Op::Load | Op::Store if stays_in_memory => return false,
            Op::Load => {
                let value = self.load_within(part, rest, inst.ty);
                if self.keeps_loads {
                    (self.module[id].op, self.module[id].interleave) = (Op::CopyObject, 0);
                    self.module.set_operands(id, &[value], &[]);
                    return false;
                }
                self.module.replace(id, value);
            }
            Op::Store => {
                let value = self.module.arg(id, 1);
                self.store_within(part, rest, value);
                for declare in self.debug_declares.get(survey.variable(pointer).id).collect::<Ids>() {
                    self.debug_value(declare, value, survey.path(pointer));
                }
            }
            _ if !stays_in_memory => {}
            _ if rest.is_empty() => self.module.replace(id, self.pieces[part]),
            _ => {
                self.module[id].op = Op::AccessChain;
                self.module.set_args(id, &[&[self.pieces[part]], rest].concat());
                self.module.resolve_args(id);
                return false;
            }
        }
        true
    }

    fn declare(&mut self, variable: Id, root: usize) {
        self.declare_pieces(root, self.module[variable].flags & Flags::RELAXED_PRECISION);
        if let Some(&initializer) = self.module.args(variable).first() {
            self.store(root, initializer);
        }
    }

    fn declare_pieces(&mut self, position: usize, flags: Flags) {
        let part = &self.survey.parts[position];
        if part.stays_in_memory {
            self.pieces[position] = self.module.add_variable(part.ty, flags);
            self.out.push(Node::Inst(self.pieces[position]));
        } else {
            part.members.clone().for_each(|member| self.declare_pieces(member, flags));
        }
    }

    fn add(&mut self, op: Op, ty: Id, args: &[Id], literals: &[u32]) -> Id {
        let id = self.module.add(Inst::new(op, ty).at(self.location), args, literals);
        self.out.push(Node::Inst(id));
        self.added_words += self.module.words(id);
        id
    }

    fn load(&mut self, position: usize) -> Id {
        let part = &self.survey.parts[position];
        if part.stays_in_memory {
            self.add(Op::Load, part.ty, &[self.pieces[position]], &[])
        } else if part.members.is_empty() {
            self.slots.get(self.module, position)
        } else {
            let members: Ids = part.members.clone().map(|member| self.load(member)).collect();
            self.add(Op::CompositeConstruct, part.ty, &members, &[])
        }
    }

    fn store(&mut self, position: usize, value: Id) {
        let parts = &self.survey.parts;
        if parts[position].stays_in_memory {
            self.add(Op::Store, Id::NONE, &[self.pieces[position], value], &[]);
        } else if parts[position].members.is_empty() {
            self.slots.set(position, value);
        } else {
            for (index, member) in (0..).zip(parts[position].members.clone()) {
                let known = match self.module[value].op {
                    Op::CompositeConstruct => Some(self.module.arg(value, index as usize)),
                    _ => self.module.constant_member(value, index),
                };
                let piece = known
                    .unwrap_or_else(|| self.add(Op::CompositeExtract, parts[member].ty, &[value], &[index]));
                self.store(member, piece);
            }
        }
    }

    fn constant_path(&self, path: &[Id]) -> Option<Literals> {
        path.iter().map(|&index| self.module.constant_index(index)).collect()
    }

    /// A path that is not constant is one index into a vector; the survey saw to that.
    fn load_within(&mut self, part: usize, path: &[Id], ty: Id) -> Id {
        let whole = self.load(part);
        match self.constant_path(path) {
            _ if path.is_empty() => whole,
            Some(indices) => self.add(Op::CompositeExtract, ty, &[whole], &indices),
            None => self.add(Op::VectorExtractDynamic, ty, &[whole, self.module.resolve(path[0])], &[]),
        }
    }

    fn store_within(&mut self, part: usize, path: &[Id], value: Id) {
        if path.is_empty() {
            return self.store(part, value);
        }
        let (whole, ty) = (self.load(part), self.survey.parts[part].ty);
        let updated = match self.constant_path(path) {
            Some(indices) => self.add(Op::CompositeInsert, ty, &[value, whole], &indices),
            None => self.add(Op::VectorInsertDynamic, ty, &[whole, value, self.module.resolve(path[0])], &[]),
        };
        self.store(part, updated);
    }

    /// A debugger can no longer read the variable, so it is told of each value instead.
    fn debug_declare(&mut self, declare: Id, pointer: Pointer) {
        let variable = self.survey.variable(pointer);
        if self.module.debug_op(declare) == Some(DebugOp::DebugDeclare)
            && self.survey.path(pointer).is_empty()
            // All values or none, since a debugger would go on showing the last one.
            && self.context.budget.debug.try_spend((variable.stores + 1) * DEBUG_VALUE_WORDS)
        {
            self.debug_declares.push(variable.id, declare);
            if self.slots.is_defined(variable.root) {
                let value = self.slots.get(self.module, variable.root);
                self.debug_value(declare, value, &[]);
            }
        }
    }

    fn debug_value(&mut self, declare: Id, value: Id, path: &[Id]) {
        if self.constant_path(path).is_some() {
            let mut operands = Ids::from_slice(&self.module.args(declare)[1..]);
            operands[1] = value;
            operands.extend_from_slice(path);
            let id = self.module.add_debug(declare, DebugOp::DebugValue, &operands);
            self.module[id].location = self.location;
            self.out.push(Node::Inst(id));
        }
    }
}
