//! Finds out how a function uses its variables, and so how each can be split and promoted.

use std::ops::Range;

use super::{Scope, cost};
use crate::ir::{Construct, Function, Id, IdMap, Ids, Kind, Label, Module, Node, Region, Shape, Type, View};
use crate::options::Pass;
use crate::passes::Context;

/// A longer array is promoted as one value, so that copying it does not cost an instruction a member.
const MAX_MEMBERS: u32 = 128;
/// Parts nest no deeper than this, which bounds the recursion over them.
const MAX_DEPTH: usize = 32;

/// Counts the regions entered and the constructs left so far.
pub type Time = u32;

#[cfg_attr(test, derive(Default))]
pub struct Variable {
    pub id: Id,
    pub root: usize,
    /// No load can see a value that the variable has after this time.
    pub last_read: Time,
    /// No load can see a value that it had before this time.
    pub start: Time,
    pub loads: usize,
    pub stores: usize,
    declared: Lifetime,
    /// Compilers declare all variables at the top. One that is used only after a store to the whole
    /// of it, and within that store's region, might as well have been declared there.
    confined: Option<(OpenRegion, Lifetime)>,
}

#[derive(Clone, Copy, Default)]
struct Lifetime {
    start: Time,
    /// How many loops enclose the start.
    loop_depth: u32,
    /// The last loop that carries the variable to a load.
    last_loop: u32,
}

/// A region's depth, and the time at which it was entered.
type OpenRegion = (u32, Time);

/// A variable or a member of one. An aggregate is split if an access chain leads into it.
pub struct Part {
    pub ty: Type,
    pub variable: usize,
    pub members: Range<usize>,
    /// Its address escapes, or it is indexed by a value that is not constant.
    pub stays_in_memory: bool,
}

/// A construct. They are numbered in program order, and number 0 is the whole function.
#[derive(Default)]
pub struct Span {
    pub parent: u32,
    /// The time in its first region, and at the end of its last.
    pub start: Time,
    pub end: Time,
    /// What a phi at each label inside it, and at its merge, would cost.
    pub inner_phi_words: usize,
    pub merge_phi_words: usize,
    pub last_region_start: Time,
    /// Itself if it is a loop, and otherwise the innermost loop around it.
    nearest_loop: u32,
}

#[derive(Clone, Copy)]
pub struct Access {
    pub pointer: Pointer,
    /// The innermost one around it.
    pub construct: u32,
    pub time: Time,
    /// [`Id::NONE`] for a load.
    pub stored: Id,
}

#[derive(Clone, Copy, Default)]
pub struct Pointer {
    /// One more than the position of the variable; 0 if the pointer is into none.
    variable: u32,
    path_start: u32,
    path_length: u32,
}

#[derive(Default)]
pub struct Survey {
    pub variables: Vec<Variable>,
    pub parts: Vec<Part>,
    /// The stores, and the loads of aggregates, in program order.
    pub accesses: Vec<Access>,
    pub constructs: Vec<Span>,
    pointers: IdMap<Pointer>,
    paths: Vec<Id>,
}

impl Survey {
    pub(super) fn new(module: &Module, context: &Context, scope: Scope, function: &Function) -> Self {
        let survey = Self { pointers: IdMap::new(module.extent_for(function)), ..Self::default() };
        let mut surveyor = Surveyor {
            module,
            context,
            scope,
            survey,
            open_loops: Vec::new(),
            open_regions: Vec::new(),
            construct: 0,
            edges: IdMap::new(module.extent_for(function)),
            time: 0,
        };
        surveyor.survey.constructs.push(Span::default());
        surveyor.region(function.body());
        let mut survey = surveyor.survey;
        for variable in &mut survey.variables {
            let lifetime = variable.confined.map_or(variable.declared, |(_, lifetime)| lifetime);
            variable.start = lifetime.start;
            variable.last_read = variable.last_read.max(survey.constructs[lifetime.last_loop as usize].end);
        }
        for position in 0..survey.parts.len() {
            let Part { ty, variable, ref members, stays_in_memory } = survey.parts[position];
            let Variable { id, root, .. } = survey.variables[variable];
            let is_forbidden = members.is_empty() && !context.runs(Pass::Promote) && !module.is_spill(id);
            if stays_in_memory || is_forbidden {
                // A piece would need another storage class or the whole's aliasing decoration.
                let is_indivisible = module.is_global(id) || module.holds_address(ty);
                survey.parts[if is_indivisible { root } else { position }].stays_in_memory = true;
            }
        }
        survey
    }

    /// Each loop with the promoted parts that it may assign, and that a later trip or later code may read.
    /// They are sorted, the first loop last.
    pub fn carried(&self, module: &Module) -> Vec<(u32, usize)> {
        let (mut carried, mut pending) = (Vec::new(), Vec::new());
        let mut last_stores: Vec<Time> = vec![0; self.parts.len()];
        let nearest_loop = |construct: u32| self.constructs[construct as usize].nearest_loop;
        for store in self.accesses.iter().filter(|it| it.stored.is_some() && nearest_loop(it.construct) != 0)
        {
            let variable = self.variable(store.pointer);
            pending.push(self.locate(module, store.pointer).0);
            while let Some(position) = pending.pop() {
                let part = &self.parts[position];
                if part.stays_in_memory {
                    continue;
                }
                pending.extend(part.members.clone());
                // A loop that holds the store before this one has been seen to.
                let seen_up_to =
                    std::mem::replace(&mut last_stores[position], store.time).max(variable.start);
                let loops = std::iter::successors(Some(nearest_loop(store.construct)), |&inner| {
                    Some(nearest_loop(self.constructs[inner as usize].parent))
                });
                let start = |number: u32| self.constructs[number as usize].start;
                let new_loops = loops.take_while(|&it| part.members.is_empty() && start(it) > seen_up_to);
                carried
                    .extend(new_loops.filter(|&it| start(it) <= variable.last_read).map(|it| (it, position)));
            }
        }
        carried.sort_unstable_by(|a, b| b.cmp(a));
        carried
    }

    pub fn changes(&self, variable: &Variable) -> bool {
        !self.parts[variable.root].stays_in_memory
    }

    #[inline]
    pub fn pointer(&self, id: Id) -> Option<Pointer> {
        Some(self.pointers[id]).filter(|pointer| pointer.variable != 0)
    }

    pub fn variable(&self, pointer: Pointer) -> &Variable {
        &self.variables[pointer.variable as usize - 1]
    }

    pub fn path(&self, pointer: Pointer) -> &[Id] {
        &self.paths[pointer.path_start as usize..][..pointer.path_length as usize]
    }

    /// The smallest part that holds what the pointer points to, and the rest of the path within it.
    #[inline]
    pub fn locate(&self, module: &Module, pointer: Pointer) -> (usize, &[Id]) {
        let (mut part, mut path) = (self.variable(pointer).root, self.path(pointer));
        while let Some((&index, rest)) = path.split_first()
            && !self.parts[part].stays_in_memory
            && let Some(member) =
                module.constant_index(index).and_then(|it| self.parts[part].members.clone().nth(it as usize))
        {
            (part, path) = (member, rest);
        }
        (part, path)
    }
}

fn is_open(open_regions: &[Time], (depth, entered): OpenRegion) -> bool {
    open_regions.get(depth as usize) == Some(&entered)
}

struct Surveyor<'a> {
    module: &'a Module,
    context: &'a Context<'a>,
    scope: Scope,
    survey: Survey,
    open_loops: Vec<u32>,
    open_regions: Vec<Time>,
    construct: u32,
    /// How many jumps go to each label.
    edges: IdMap<u32>,
    time: Time,
}

impl Surveyor<'_> {
    fn region(&mut self, region: &Region) {
        self.time += 1;
        self.open_regions.push(self.time);
        for node in &region.nodes {
            match node {
                Node::Inst(id) => self.inst(*id),
                Node::Construct(construct) => self.construct(construct),
                _ => {}
            }
        }
        self.end(region.end);
        self.open_regions.pop();
    }

    fn end(&mut self, end: Id) {
        self.escape_all(self.module.args(end));
        if let Some(label) = self.module.target(end) {
            self.edges[label] += 1;
        }
    }

    fn construct(&mut self, construct: &Construct) {
        let (number, is_loop) = (self.survey.constructs.len() as u32, construct.kind == Kind::Loop);
        let (start, mut last_region_start) = (self.time + 1, 0);
        let parent = std::mem::replace(&mut self.construct, number);
        self.survey.constructs.push(Span::default());
        construct.regions.iter().for_each(|region| self.end(region.entry));
        self.open_loops.extend(is_loop.then_some(number));
        let nearest_loop = self.open_loops.last().copied().unwrap_or(0);
        for region in &construct.regions {
            last_region_start = self.time + 1;
            self.region(region);
        }
        self.open_loops.pop_if(|_| is_loop);
        let phi_words = |label: Label| cost::phi_words(self.edges[label]);
        self.survey.constructs[number as usize] = Span {
            parent,
            start,
            end: self.time,
            inner_phi_words: construct
                .regions
                .iter()
                .map(|region| phi_words(region.label))
                .fold(0, usize::saturating_add),
            merge_phi_words: phi_words(construct.merge),
            last_region_start,
            nearest_loop,
        };
        self.construct = parent;
        self.time += 1;
    }

    #[inline(always)]
    fn inst(&mut self, id: Id) {
        let module = self.module;
        match module.view(id) {
            View::Variable { initializer } => {
                self.escape_all(initializer.as_slice());
                self.declare(id, self.lifetime_from_here());
            }
            View::Load { pointer } => self.read(pointer, module.type_of(id)),
            View::Store { pointer, value } => {
                self.write(pointer, value);
                self.escape_all(&[value]);
            }
            View::Chain { base, indices, .. } => self.chain(id, base, indices),
            View::Copy { value } => self.chain(id, value, &[]),
            _ => self.escape_all(module.args(id)),
        }
    }

    fn lifetime_from_here(&self) -> Lifetime {
        Lifetime { start: self.time, loop_depth: self.open_loops.len() as u32, last_loop: 0 }
    }

    fn declare(&mut self, id: Id, declared: Lifetime) {
        let (module, survey) = (self.module, &mut self.survey);
        let ty = module.pointee(id);
        let is_wanted = self.scope != Scope::Spills || module.is_spill(id);
        if is_wanted && module.is_plain_type(ty) && self.context.is_local_variable(module, id) {
            survey.parts.push(Part {
                ty,
                variable: survey.variables.len(),
                members: 0..0,
                stays_in_memory: false,
            });
            survey.variables.push(Variable {
                id,
                root: survey.parts.len() - 1,
                last_read: 0,
                start: 0,
                loads: 0,
                stores: 0,
                declared,
                confined: None,
            });
            survey.pointers[id] = Pointer { variable: survey.variables.len() as u32, ..Pointer::default() };
        }
    }

    /// A Private variable is declared, outside all loops, when it is first mentioned.
    #[inline(always)]
    fn pointer(&mut self, id: Id) -> Option<Pointer> {
        if self.module.is_global(id)
            && self.context.is_local_variable(self.module, id)
            && self.survey.pointer(id).is_none()
        {
            self.declare(id, Lifetime::default());
        }
        self.survey.pointer(id)
    }

    fn read(&mut self, pointer: Id, ty: Type) {
        let Some(pointer) = self.pointer(pointer) else { return };
        if self.module.numeric(ty).is_none() {
            self.record(pointer, Id::NONE);
        }
        let variable = &mut self.survey.variables[pointer.variable as usize - 1];
        variable.loads += 1;
        variable.last_read = self.time;
        variable.confined.take_if(|(region, _)| !is_open(&self.open_regions, *region));
        for lifetime in variable.confined.iter_mut().map(|it| &mut it.1).chain([&mut variable.declared]) {
            lifetime.last_loop =
                *self.open_loops.get(lifetime.loop_depth as usize).unwrap_or(&lifetime.last_loop);
        }
    }

    fn write(&mut self, pointer: Id, value: Id) {
        let Some(pointer) = self.pointer(pointer) else { return };
        self.record(pointer, value);
        let (depth, lifetime) = (self.open_regions.len() - 1, self.lifetime_from_here());
        let variable = &mut self.survey.variables[pointer.variable as usize - 1];
        if variable.loads + variable.stores == 0 && pointer.path_length == 0 {
            variable.confined = Some(((depth as u32, self.open_regions[depth]), lifetime));
        }
        variable.stores += 1;
        variable.confined.take_if(|(region, _)| !is_open(&self.open_regions, *region));
    }

    fn record(&mut self, pointer: Pointer, stored: Id) {
        self.survey.accesses.push(Access { pointer, construct: self.construct, time: self.time, stored });
    }

    fn chain(&mut self, id: Id, base: Id, indices: &[Id]) {
        let (module, Some(base)) = (self.module, self.pointer(base)) else { return };
        let mut path = Ids::from_slice(self.survey.path(base));
        path.extend_from_slice(indices);
        if path.len() > crate::binary::MAX_INDICES {
            return self.escape_all(&module.args(id)[..1]);
        }
        let (path_start, path_length) = (self.survey.paths.len() as u32, path.len() as u32);
        self.survey.paths.extend_from_slice(&path);
        self.survey.pointers[id] = Pointer { path_start, path_length, ..base };

        let mut part = self.survey.variable(base).root;
        let mut ty = self.survey.parts[part].ty;
        let mut is_part = true;
        for (depth, &index) in path.iter().enumerate() {
            let constant = module.constant_index(index);
            let Some((position, member)) = constant.and_then(|it| Some((it, module.member_type(ty, it)?)))
            else {
                // A vector value can be indexed dynamically, but no other value can.
                let is_component =
                    is_part && constant.is_none() && matches!(module.shape(ty), Shape::Vector { .. });
                self.survey.parts[part].stays_in_memory |= !is_component;
                return;
            };
            is_part = is_part && depth < MAX_DEPTH && self.split(part);
            if is_part {
                part = self.survey.parts[part].members.start + position as usize;
            }
            ty = member;
        }
    }

    fn split(&mut self, part: usize) -> bool {
        let (module, parts) = (self.module, &mut self.survey.parts);
        let Part { ty, variable, .. } = parts[part];
        if parts[part].members.is_empty()
            && self.context.runs(Pass::SplitAggregates)
            && !matches!(module.shape(ty), Shape::Vector { .. })
            && let Some(count @ ..=MAX_MEMBERS) = module.member_count(ty)
        {
            parts[part].members = parts.len()..parts.len() + count as usize;
            let types = (0..count).filter_map(|index| module.member_type(ty, index));
            parts.extend(types.map(|ty| Part { ty, variable, members: 0..0, stays_in_memory: false }));
        }
        !parts[part].members.is_empty()
    }

    #[inline(always)]
    fn escape_all(&mut self, values: &[Id]) {
        for &value in values {
            if self.module.is_pointer(value)
                && let Some(pointer) = self.pointer(value)
            {
                let (part, _) = self.survey.locate(self.module, pointer);
                self.survey.parts[part].stays_in_memory = true;
            }
        }
    }
}
