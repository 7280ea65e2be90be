//! Finds out how a function uses its variables, and so how each can be split and promoted.

use std::ops::Range;

use rustc_hash::FxHashMap;
use spirv::Op;

use super::Scope;
use crate::analysis::has_only_hints;
use crate::ir::{Flags, Function, Id, IdMap, Ids, Kind, Module, Node, Region, Shape};
use crate::options::Pass;
use crate::passes::Context;

/// A longer array is promoted as one value, so that copying it does not cost an instruction a member.
const MAX_MEMBERS: u32 = 128;
/// Parts nest no deeper than this, which bounds the recursion over them.
const MAX_DEPTH: usize = 32;

/// Counts the regions entered and the constructs left so far.
pub type Time = u32;

pub struct Variable {
    pub id: Id,
    pub root: usize,
    /// No load can see a value that the variable has after this time.
    pub last_read: Time,
    /// How many loops enclose the declaration.
    loop_depth: usize,
    /// The last loop that carries the variable to a load.
    last_loop: Id,
}

/// A variable or a member of one. An aggregate is split if an access chain leads into it.
pub struct Part {
    pub ty: Id,
    pub variable: usize,
    pub members: Range<usize>,
    /// Its address escapes, or it is indexed by a value that is not constant.
    pub stays_in_memory: bool,
}

pub struct Loop {
    pub stores: Vec<Pointer>,
    end: Time,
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
    /// The pointers that have been stored to in loops.
    stores: Vec<Pointer>,
    pub loops: FxHashMap<Id, Loop>,
    pointers: IdMap<Pointer>,
    paths: Vec<Id>,
}

impl Survey {
    pub(super) fn new(module: &Module, context: &Context, scope: Scope, function: &Function) -> Self {
        let survey = Self { pointers: IdMap::new(module.extent_for(function)), ..Self::default() };
        let mut surveyor = Surveyor { module, context, scope, survey, open_loops: Vec::new(), time: 0 };
        surveyor.region(&function.body);
        let mut survey = surveyor.survey;
        for variable in &mut survey.variables {
            variable.last_read =
                variable.last_read.max(survey.loops.get(&variable.last_loop).map_or(0, |it| it.end));
        }
        for position in 0..survey.parts.len() {
            let Part { ty, variable, ref members, stays_in_memory } = survey.parts[position];
            let Variable { id, root, .. } = survey.variables[variable];
            let is_forbidden =
                members.is_empty() && !context.runs(Pass::Promote) && !module[id].is(Flags::SPILL);
            if stays_in_memory || is_forbidden {
                // A piece would need another storage class or the whole's aliasing decoration.
                let is_indivisible = module[id].is(Flags::GLOBAL) || module[ty].is(Flags::HAS_ADDRESS);
                survey.parts[if is_indivisible { root } else { position }].stays_in_memory = true;
            }
        }
        survey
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

struct Surveyor<'a> {
    module: &'a Module,
    context: &'a Context<'a>,
    scope: Scope,
    survey: Survey,
    open_loops: Vec<Id>,
    time: Time,
}

impl Surveyor<'_> {
    fn region(&mut self, region: &Region) {
        self.time += 1;
        for node in &region.nodes {
            let construct = match node {
                Node::Inst(id) => {
                    self.inst(*id);
                    continue;
                }
                Node::Construct(construct) => construct,
            };
            let (first_store, is_loop) = (self.survey.stores.len(), construct.kind == Kind::Loop);
            construct.regions.iter().for_each(|region| self.escape_all(self.module.args(region.entry)));
            self.open_loops.extend(is_loop.then_some(construct.head));
            construct.regions.iter().for_each(|region| self.region(region));
            if is_loop {
                self.open_loops.pop();
                self.close_loop(construct.head, first_store);
            }
            self.time += 1;
        }
        self.escape_all(self.module.args(region.end));
    }

    /// Each path is kept once, so that nested loops do not repeat the work of the inner ones.
    fn close_loop(&mut self, head: Id, first_store: usize) {
        let survey = &mut self.survey;
        let mut stores = survey.stores.split_off(first_store);
        stores.sort_by_key(|&it| (it.variable, survey.path(it)));
        stores.dedup_by_key(|&mut it| (it.variable, survey.path(it)));
        survey.stores.extend_from_slice(&stores);
        survey.loops.insert(head, Loop { stores, end: self.time });
    }

    #[inline(always)]
    fn inst(&mut self, id: Id) {
        let (module, inst) = (self.module, &self.module[id]);
        let is_ordinary = !inst.is(Flags::PINNED);
        match (inst.op, module.args(id)) {
            (Op::Variable, _) => self.declare(id, self.open_loops.len()),
            (Op::Load, &[pointer]) if is_ordinary && has_only_hints(module, id) => {
                if let Some(pointer) = self.pointer(pointer) {
                    self.read(pointer);
                }
            }
            (Op::Store, &[pointer, value]) if has_only_hints(module, id) => {
                if let Some(pointer) = self.pointer(pointer)
                    && !self.open_loops.is_empty()
                {
                    self.survey.stores.push(pointer);
                }
                self.escape_all(&[value]);
            }
            (Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject, &[base, ref indices @ ..])
                if is_ordinary =>
            {
                if let Some(base) = self.pointer(base) {
                    self.chain(id, base, indices);
                }
            }
            _ if inst.is(Flags::DEBUG) => {}
            (_, args) => self.escape_all(args),
        }
    }

    fn declare(&mut self, id: Id, loop_depth: usize) {
        let (module, survey) = (self.module, &mut self.survey);
        let ty = module.pointee(id);
        let is_wanted = self.scope != Scope::Spills || module[id].is(Flags::SPILL);
        if is_wanted && module[ty].is(Flags::PLAIN) && self.context.is_local_variable(module, id) {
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
                loop_depth,
                last_loop: Id::NONE,
            });
            survey.pointers[id] = Pointer { variable: survey.variables.len() as u32, ..Pointer::default() };
        }
    }

    /// A Private variable is declared, outside all loops, when it is first mentioned.
    #[inline(always)]
    fn pointer(&mut self, id: Id) -> Option<Pointer> {
        let inst = &self.module[id];
        if inst.op == Op::Variable
            && inst.is(Flags::GLOBAL)
            && self.context.is_local_variable(self.module, id)
            && self.survey.pointer(id).is_none()
        {
            self.declare(id, 0);
        }
        self.survey.pointer(id)
    }

    fn read(&mut self, pointer: Pointer) {
        let variable = &mut self.survey.variables[pointer.variable as usize - 1];
        variable.last_read = self.time;
        variable.last_loop = self.open_loops.get(variable.loop_depth).copied().unwrap_or(variable.last_loop);
    }

    fn chain(&mut self, id: Id, base: Pointer, indices: &[Id]) {
        let module = self.module;
        let mut path = Ids::from_slice(self.survey.path(base));
        path.extend_from_slice(indices);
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
