//! Splits local aggregates into their members, and turns variables into SSA values.
//!
//! No other invocation can see a Function or Private variable, so only its own loads and stores
//! matter. Take a struct with a number `a` and an array `t`:
//!
//! ```text
//! var s                                    var t
//! s.a = 1                                  loop (a = 1) {
//! loop {                                       if done { break }
//!     if done { break }                        if c { jump(a + 1) } else { jump(a) } (b)
//!     if c { s.a = s.a + 1 }                   t[i] = b
//!     s.t[i] = s.a                             repeat(b)
//! }                                        }
//! use(s.a)                                 use(a)
//! ```
//!
//! 1. `survey` walks the function once. It splits `s` into two *parts*, since access chains lead into
//!    it. `t` is indexed by a value, so it stays in memory, as a variable of its own. The survey also
//!    notes that the loop assigns `a`, and that `a` is read in a later trip.
//! 2. `cost` prices the phis that each variable would need, and leaves those in memory that cost too much.
//! 3. The walk here keeps the current value of each part in `slots`. A store sets it and a load takes
//!    it. The loop gets its parameter `a` on the way in, because the survey said that it will be
//!    needed. The merge of `if c` gets `b` on the way out, because its two jumps disagree. The loop's
//!    merge gets none: its one jump has the value `a`, which dominates it.
//!
//! So no dominance frontier is computed, and no parameter is made only to be removed again.

mod cost;
mod slots;
mod survey;
#[cfg(test)]
mod tests;

use super::{Context, Prospect};
use crate::ir::{Construct, Editor, Function, Id, IdLists, Ids, Kind, Label, Literals, Node, Region, View};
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

pub fn run(edit: &mut Editor, function: &mut Function, context: &Context) -> Outcome {
    promote(edit, function, context, Scope::All)
}

pub fn spills(edit: &mut Editor, function: &mut Function, context: &Context) {
    promote(edit, function, context, Scope::Spills);
}

/// Leaves each load in its place as a copy, so that a report can still speak of it.
pub fn for_analysis(edit: &mut Editor, function: &mut Function, context: &Context) -> Outcome {
    promote(edit, function, context, Scope::Analysis)
}

fn promote(edit: &mut Editor, function: &mut Function, context: &Context, scope: Scope) -> Outcome {
    let mut survey = Survey::new(edit, context, scope, function);
    let removed_words = if scope == Scope::Analysis { 0 } else { cost::choose(edit, context, &mut survey) };
    let has_work = survey.variables.iter().any(|variable| survey.changes(variable));
    let outcome = Outcome {
        prospect: Prospect::good_if(has_work),
        has_leftovers: survey.parts.iter().any(|part| part.stays_in_memory),
    };
    if !has_work {
        return outcome;
    }
    let body = edit.body(function);
    let mut promoter = Promoter {
        carried: survey.carried(edit),
        edit,
        context,
        survey: &survey,
        slots: Slots::new(&survey),
        pieces: vec![Id::NONE; survey.parts.len()],
        constructs_seen: 0,
        added_words: 0,
        debug_declares: IdLists::default(),
        out: Vec::new(),
        origin: Id::NONE,
        keeps_loads: scope == Scope::Analysis,
    };
    for variable in survey.variables.iter().filter(|variable| survey.changes(variable)) {
        context.count(if survey.parts[variable.root].members.is_empty() {
            Pass::Promote
        } else {
            Pass::SplitAggregates
        });
        if promoter.edit.is_global(variable.id) {
            promoter.declare(variable.id, variable.root);
        }
    }
    let initializers = std::mem::take(&mut promoter.out);
    promoter.region(body, Label::NONE);
    body.nodes.splice(0..0, initializers);
    context.budget.code.settle(promoter.added_words + promoter.slots.phi_words, removed_words);
    outcome
}

struct Promoter<'a> {
    edit: &'a mut Editor,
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
    /// The instruction that is being replaced.
    origin: Id,
    keeps_loads: bool,
}

impl Promoter<'_> {
    /// `label` is where forward jumps enter the region.
    fn region(&mut self, region: &mut Region, label: Label) {
        let outside = self.slots.enter_region();
        self.slots.arrive(self.edit, label);
        let outer_nodes = std::mem::replace(&mut self.out, Vec::with_capacity(region.nodes.len()));
        for mut node in std::mem::take(&mut region.nodes) {
            match &mut node {
                Node::Inst(id) if self.absorb(*id) => continue,
                Node::Debug(id) if self.absorb_debug(*id) => continue,
                Node::Inst(_) | Node::Debug(_) => {}
                Node::Construct(construct) => self.construct(construct),
            }
            self.out.push(node);
        }
        region.nodes = std::mem::replace(&mut self.out, outer_nodes);
        self.edit.refresh(region.end);
        self.slots.jump(self.edit, region.end);
        self.slots.leave_region(outside);
    }

    fn construct(&mut self, construct: &mut Construct) {
        self.edit.refresh(construct.head);
        construct.regions.iter().for_each(|region| self.edit.refresh(region.entry));
        // Only a loop's body is reached by a jump that comes after it.
        let first_forward = usize::from(construct.kind == Kind::Loop);
        self.constructs_seen += 1;
        let (number, span) = (self.constructs_seen, &self.survey.constructs[self.constructs_seen as usize]);
        if construct.kind == Kind::Loop {
            let parts = std::iter::from_fn(|| self.carried.pop_if(|it| it.0 == number).map(|it| it.1));
            self.slots.carry(self.edit, construct.body(), parts.collect());
        }
        self.slots.open(construct.merge, span.end + 1);
        for region in construct.regions[first_forward..].iter().filter(|region| region.label.is_some()) {
            let is_continuing = construct.kind == Kind::Loop;
            self.slots.open(region.label, if is_continuing { span.last_region_start } else { span.start });
            self.slots.jump(self.edit, region.entry);
        }
        for (position, region) in construct.regions.iter_mut().enumerate() {
            self.region(region, if position < first_forward { Label::NONE } else { region.label });
        }
        self.slots.leave_construct();
        self.slots.arrive(self.edit, construct.merge);
    }

    /// For a pointer into a variable that changes.
    #[inline(always)]
    fn pointer(&self, id: Id) -> Option<Pointer> {
        self.survey.pointer(id).filter(|&it| self.survey.changes(self.survey.variable(it)))
    }

    /// Returns true if the instruction is no longer needed.
    #[inline(always)]
    fn absorb(&mut self, id: Id) -> bool {
        self.edit.refresh(id);
        let subject = self.edit.loaded_pointer(id).or(self.edit.written_pointer(id)).unwrap_or(id);
        let Some(pointer) = self.pointer(subject) else { return false };
        let (part, rest) = self.survey.locate(self.edit, pointer);
        let (stays_in_memory, piece) = (self.survey.parts[part].stays_in_memory, self.pieces[part]);
        self.origin = id;
        match self.edit.view(id) {
            View::Variable { .. } => self.declare(id, part),
            // The access stays, and its pointer has been changed.
            _ if subject != id && stays_in_memory => return false,
            View::Load { .. } => {
                let value = self.load_within(part, rest);
                if self.keeps_loads && self.edit.change(id, View::Copy { value }) {
                    return false;
                }
                self.edit.replace_ahead(id, value);
            }
            View::Store { value, .. } => {
                self.store_within(part, rest, value);
                for declare in self.debug_declares.get(self.survey.variable(pointer).id).collect::<Ids>() {
                    self.debug_value(declare, value, self.survey.path(pointer));
                }
            }
            // What is left is a pointer, which only loads and stores of a value used.
            _ if !stays_in_memory => {}
            _ if rest.is_empty() && self.edit.type_of(id) == self.edit.type_of(piece) => {
                self.edit.replace_ahead(id, piece)
            }
            _ => {
                self.edit.change(
                    id,
                    View::Chain {
                        ty: self.edit.type_of(id),
                        base: piece,
                        indices: rest,
                        is_in_bounds: false,
                    },
                );
                self.edit.refresh(id);
                return false;
            }
        }
        true
    }

    fn declare(&mut self, variable: Id, root: usize) {
        self.declare_pieces(root, variable);
        if let View::Variable { initializer: Some(value) } = self.edit.view(variable) {
            self.store(root, value);
        }
    }

    fn declare_pieces(&mut self, position: usize, variable: Id) {
        let part = &self.survey.parts[position];
        if part.stays_in_memory {
            self.pieces[position] = self.edit.add_variable(part.ty, variable);
            self.out.push(Node::Inst(self.pieces[position]));
        } else {
            part.members.clone().for_each(|member| self.declare_pieces(member, variable));
        }
    }

    fn add(&mut self, view: View) -> Id {
        let id = self.edit.append(&mut self.out, self.origin, view);
        self.added_words += self.edit.words(id);
        id
    }

    fn load(&mut self, position: usize) -> Id {
        let part = &self.survey.parts[position];
        if part.stays_in_memory {
            self.add(View::Load { pointer: self.pieces[position] })
        } else if part.members.is_empty() {
            self.slots.get(self.edit, position)
        } else {
            let members: Ids = part.members.clone().map(|member| self.load(member)).collect();
            self.add(View::Construct { ty: part.ty, parts: &members })
        }
    }

    fn store(&mut self, position: usize, value: Id) {
        let part = &self.survey.parts[position];
        if part.stays_in_memory {
            self.add(View::Store { pointer: self.pieces[position], value });
        } else if part.members.is_empty() {
            self.slots.set(position, value);
        } else {
            for (index, member) in (0..).zip(part.members.clone()) {
                // No vector is split, so a construct has one operand for each member.
                let known = match self.edit.view(value) {
                    View::Construct { parts, .. } => Some(parts[index as usize]),
                    _ => self.edit.constant_member(value, index),
                };
                let piece =
                    known.unwrap_or_else(|| self.add(View::Extract { composite: value, path: &[index] }));
                self.store(member, piece);
            }
        }
    }

    fn constant_path(&self, path: &[Id]) -> Option<Literals> {
        path.iter().map(|&index| self.edit.constant_index(index)).collect()
    }

    /// A path that is not constant is one index into a vector; the survey saw to that.
    fn load_within(&mut self, part: usize, path: &[Id]) -> Id {
        let whole = self.load(part);
        match self.constant_path(path) {
            _ if path.is_empty() => whole,
            Some(path) => self.add(View::Extract { composite: whole, path: &path }),
            None => self.add(View::ExtractAt { vector: whole, index: self.edit.resolve(path[0]) }),
        }
    }

    fn store_within(&mut self, part: usize, path: &[Id], value: Id) {
        if path.is_empty() {
            return self.store(part, value);
        }
        let whole = self.load(part);
        let updated = match self.constant_path(path) {
            Some(path) => self.add(View::Insert { value, composite: whole, path: &path }),
            None => self.add(View::InsertAt { value, vector: whole, index: self.edit.resolve(path[0]) }),
        };
        self.store(part, updated);
    }

    /// A debugger can no longer read a promoted variable, so it is told of each value instead.
    fn absorb_debug(&mut self, node: Id) -> bool {
        let Some(pointer) = self.pointer(self.edit.debug_subject(node)) else { return false };
        let variable = self.survey.variable(pointer);
        if self.edit.declares_variable(node)
            && self.survey.path(pointer).is_empty()
            // All values or none, since a debugger would go on showing the last one.
            && self.context.budget.debug.try_spend((variable.stores + 1) * DEBUG_VALUE_WORDS)
        {
            self.debug_declares.push(variable.id, node);
            if self.slots.is_defined(variable.root) {
                let value = self.slots.get(self.edit, variable.root);
                self.origin = node;
                self.debug_value(node, value, &[]);
            }
        }
        true
    }

    fn debug_value(&mut self, declare: Id, value: Id, path: &[Id]) {
        if self.constant_path(path).is_some() {
            self.out.push(self.edit.debug_value(self.origin, declare, value, path));
        }
    }
}
