//! The instruction arena, and the parts of a module that lie outside functions.

use std::hash::{Hash, Hasher};
use std::ops::{Index, IndexMut};

use hashbrown::HashTable;
use rustc_hash::{FxHashMap, FxHasher};
use spirv::{Capability, ExecutionModel, Op};

use super::annotations::Annotation;
use super::inst::Span;
use super::known::Mode;
use super::{Extent, Flags, Id, IdMap, Ids, Inst, Place, Region, Type};
use crate::binary::Header;

/// A module and its functions, held apart so that a pass can borrow both.
#[derive(Clone)]
pub struct Program {
    pub module: Module,
    pub functions: Vec<Function>,
}

#[derive(Clone, Default)]
pub struct Function {
    /// The `OpFunction`: its type is the return type and its literal the function control.
    pub id: Id,
    pub params: Vec<Id>,
    pub(super) body: Region,
    /// The `DebugFunctionDefinition`, if there is one.
    pub debug_definition: Id,
    /// About how many instructions it has. It sizes tables, and decides nothing.
    pub size_hint: usize,
}

impl Function {
    pub fn new(id: Id) -> Self {
        Self { id, ..Self::default() }
    }

    /// Gives a function that is being loaded its code, with every operand up to date.
    pub fn set_body(&mut self, module: &mut Module, body: Region) {
        self.body = body;
        if module.has_replacements {
            module.edit().settle(&mut self.body);
        }
        module.has_stale_uses = false;
    }

    /// To change it, ask [`Editor::body`](super::Editor::body).
    #[inline(always)]
    pub fn body(&self) -> &Region {
        &self.body
    }
}

#[derive(Clone, Default)]
pub struct Module {
    pub header: Header,
    pub capabilities: Vec<Capability>,
    /// Those that [`Capability`] lacks.
    pub newer_capabilities: Vec<u32>,
    pub extensions: Vec<Id>,
    pub imports: Vec<Id>,
    pub glsl_import: Id,
    pub memory_model: Vec<Id>,
    /// Each has the function and the interface as ids, and the model and the name as literals.
    pub entry_points: Vec<Id>,
    pub modes: Vec<Id>,
    /// What the entry points ask for, all taken together.
    pub demands: Demands,
    /// Strings and source text.
    pub sources: Vec<Id>,
    pub processes: Vec<Id>,
    /// The declarations of `SPV_INTEL_memory_access_aliasing`, which stand among the decorations.
    pub alias_scopes: Vec<Id>,
    /// Types, constants, variables and debug information. The emitter moves a constant up to its first use.
    pub globals: Vec<Id>,
    /// Names and locations are to be left out of the output.
    pub omits_debug_marks: bool,
    /// The number that each loaded instruction had in the input, or 0.
    pub input_numbers: Vec<u32>,
    /// Stands for the block that a non-semantic instruction is in, if one names that.
    pub own_block: Id,
    /// For a loaded instruction that may not take any constant, a bit for each operand that was computed.
    pub computed_operands: FxHashMap<Id, u64>,
    /// Whether there is an `OpExtInstWithForwardRefsKHR`.
    pub has_forward_references: bool,
    /// Whether a handle passes through a phi, as bindless ones may.
    pub has_handle_phis: bool,
    /// Whether it may still hold what only HLSL allows.
    pub is_unlegalized: bool,
    /// Whether any region holds a debug instruction.
    pub has_debug_nodes: bool,
    /// For a copy, the loaded instruction that it stems from.
    pub(super) origins: IdMap<Id>,
    insts: Vec<Inst>,
    replacements: Vec<Id>,
    /// Most modules are loaded without any, and then need no walk to bring their operands up to date.
    has_replacements: bool,
    /// Whether some operand in the function being edited still names a value that has been replaced.
    pub(super) has_stale_uses: bool,
    /// Counts the edits, so that an analysis can tell whether it still holds.
    pub(super) revision: u64,
    variables_made: u8,
    pub(super) pool: Vec<u32>,
    pub(super) annotations: Vec<Annotation>,
    pub(super) has_annotation_operands: bool,
    pub(super) places: Vec<Place>,
    interned: HashTable<(u64, Id)>,
}

/// Functions may be shared between entry points, so the strictest one decides.
#[derive(Clone, Default)]
pub struct Demands {
    pub stages: Vec<u32>,
    pub modes: Vec<Mode>,
    /// Whether every entry point asks for it.
    pub reconverges_maximally: bool,
    /// The sum of the float widths for which `FPFastMathDefault` asks for precise results.
    pub precise_widths: u32,
}

impl<Key: Into<Id>> Index<Key> for Module {
    type Output = Inst;

    #[inline(always)]
    fn index(&self, key: Key) -> &Inst {
        &self.insts[key.into().index()]
    }
}

impl<Key: Into<Id>> IndexMut<Key> for Module {
    #[inline(always)]
    fn index_mut(&mut self, key: Key) -> &mut Inst {
        &mut self.insts[key.into().index()]
    }
}

impl Module {
    /// An empty module whose operand pool starts as a copy of `words`, for [`Self::adopt`].
    pub fn new(header: Header, words: &[u32]) -> Self {
        let insts = words.len() / 3;
        let mut module = Self {
            header,
            insts: Vec::with_capacity(insts),
            replacements: Vec::with_capacity(insts),
            input_numbers: Vec::with_capacity(insts),
            pool: Vec::with_capacity(words.len() * 3 / 2),
            annotations: Vec::with_capacity(insts.min(8192) / 4),
            globals: Vec::with_capacity(insts.min(4096) / 4),
            interned: HashTable::with_capacity(insts.min(4096) / 8),
            places: vec![Place::default()],
            ..Self::default()
        };
        module.pool.extend_from_slice(words);
        module.add(Inst::new(Op::Nop, Type::NONE), &[], &[]);
        module.input_numbers.push(0);
        module
    }

    /// Creates an instruction whose operands are words of the input.
    #[inline(always)]
    pub fn adopt(&mut self, inst: Inst, operands: Span) -> Id {
        self.push(Inst { operands, ..inst })
    }

    /// For tables about the whole module.
    pub fn extent(&self) -> Extent {
        Extent(self.insts.len() + self.insts.len() / 8)
    }

    /// For tables about one function, which may be a tiny part of the module.
    pub fn extent_for(&self, function: &Function) -> Extent {
        if function.size_hint * 48 >= self.insts.len() { self.extent() } else { Extent(0) }
    }

    /// The id that the next new instruction will get.
    pub fn next_id(&self) -> Id {
        Id(self.insts.len() as u32)
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn ids(&self) -> impl Iterator<Item = Id> + use<> {
        (1..self.insts.len() as u32).map(Id)
    }

    /// Creates an instruction without placing it anywhere.
    #[inline]
    pub fn add(&mut self, inst: Inst, args: &[Id], literals: &[u32]) -> Id {
        let operands = self.store(args, literals);
        self.adopt(inst, operands)
    }

    #[inline(always)]
    fn push(&mut self, mut inst: Inst) -> Id {
        let id = Id(self.insts.len() as u32);
        if inst.op == Op::Variable {
            (inst.detail, self.variables_made) = (self.variables_made, self.variables_made.wrapping_add(1));
        }
        self.insts.push(inst);
        self.replacements.push(Id::NONE);
        id
    }

    /// A new instruction that is the same as `id`.
    pub fn duplicate(&mut self, id: Id) -> Id {
        let copy = self.push(self[id]);
        self.origins[copy] = self.origin(id);
        let span = self[id].operands;
        self[copy].operands = Span { start: self.pool.len() as u32, ..span };
        self.pool.extend_from_within(span.ids().start..span.literals().end);
        copy
    }

    #[inline(always)]
    pub fn store(&mut self, args: &[Id], literals: &[u32]) -> Span {
        let start = self.pool.len() as u32;
        self.pool.extend(args.iter().map(|id| id.0).chain(literals.iter().copied()));
        Span { start, ids: args.len() as u32, literals: literals.len() as u32 }
    }

    #[inline(always)]
    pub(super) fn span_ids(&self, span: Span) -> &[Id] {
        bytemuck::cast_slice(&self.pool[span.ids()])
    }

    #[inline(always)]
    pub(super) fn span_literals(&self, span: Span) -> &[u32] {
        &self.pool[span.literals()]
    }

    #[inline(always)]
    pub fn args(&self, id: impl Into<Id>) -> &[Id] {
        self.span_ids(self[id].operands)
    }

    #[inline(always)]
    pub fn arg(&self, id: impl Into<Id>, position: usize) -> Id {
        self.args(id)[position]
    }

    /// A copy of the operands, for use while the module changes.
    #[inline]
    pub fn owned_args(&self, id: impl Into<Id>) -> Ids {
        Ids::from_slice(self.args(id))
    }

    #[inline]
    pub fn args_mut(&mut self, id: Id) -> &mut [Id] {
        let span = self[id].operands;
        bytemuck::cast_slice_mut(&mut self.pool[span.ids()])
    }

    #[inline(always)]
    pub fn literals(&self, id: impl Into<Id>) -> &[u32] {
        self.span_literals(self[id].operands)
    }

    /// Operands are few, so a loop is faster than comparing slices.
    #[inline]
    pub fn has_operands(&self, id: Id, args: &[Id], literals: &[u32]) -> bool {
        self.args(id).iter().eq(args) && self.literals(id).iter().eq(literals)
    }

    pub fn set_operands(&mut self, id: Id, args: &[Id], literals: &[u32]) {
        self[id].operands = self.store(args, literals);
    }

    pub fn set_args(&mut self, id: Id, args: &[Id]) {
        let literals = super::Literals::from_slice(self.literals(id));
        self.set_operands(id, args, &literals);
    }

    pub fn push_args(&mut self, id: Id, more: &[Id]) {
        let (span, start) = (self[id].operands, self.pool.len() as u32);
        self.pool.extend_from_within(span.ids());
        self.pool.extend(more.iter().map(|id| id.0));
        self.pool.extend_from_within(span.literals());
        self[id].operands = Span { start, ids: span.ids + more.len() as u32, ..span };
    }

    /// Keeps the ids at the positions that `keep` accepts.
    pub fn retain_args(&mut self, id: impl Into<Id>, mut keep: impl FnMut(usize) -> bool) {
        let id = id.into();
        let span = self[id].operands;
        let mut end = span.ids().start;
        for (position, at) in span.ids().enumerate() {
            self.pool[end] = self.pool[at];
            end += usize::from(keep(position));
        }
        self.pool.copy_within(span.literals(), end);
        self[id].operands.ids = end as u32 - span.start;
    }

    /// Makes `new` stand for `old`. There are no use lists: a use changes when it is next resolved.
    #[inline]
    pub fn forward(&mut self, old: Id, new: Id) {
        (self.replacements[old.index()], self.has_replacements) = (new, true);
    }

    /// The value that has taken the place of `id`, or else `id`.
    #[inline]
    pub fn resolve(&self, mut id: Id) -> Id {
        while let Some(next) = self.replacements[id.index()].get() {
            id = next;
        }
        id
    }

    pub fn resolve_type(&self, ty: Type) -> Type {
        Type(self.resolve(ty.0))
    }

    #[inline(always)]
    pub fn resolve_args(&mut self, id: Id) {
        let span = self[id].operands;
        for arg in &mut self.pool[span.ids()] {
            while let Some(next) = self.replacements[*arg as usize].get() {
                *arg = next.0;
            }
        }
    }

    /// The one undecorated type or constant of this form, declared if it is new.
    pub(super) fn intern(&mut self, inst: Inst, args: &[Id], literals: &[u32]) -> Id {
        let hash = form_hash(&inst, args, literals);
        if let Some(found) = self.find_interned(hash, &inst, args, literals) {
            return found;
        }
        let id = self.add(inst, args, literals);
        self.declare(id);
        self.interned.insert_unique(hash, (hash, id), |entry| entry.0);
        id
    }

    /// Makes `id` the instruction that [`Self::intern`] finds, unless it returns an earlier one.
    pub fn offer_for_interning(&mut self, id: Id) -> Option<Id> {
        let hash = form_hash(&self[id], self.args(id), self.literals(id));
        let earlier = self.find_interned(hash, &self[id], self.args(id), self.literals(id));
        if earlier.is_none() {
            self.interned.insert_unique(hash, (hash, id), |entry| entry.0);
        }
        earlier
    }

    fn find_interned(&self, hash: u64, inst: &Inst, args: &[Id], literals: &[u32]) -> Option<Id> {
        let same = |&(_, id): &(u64, Id)| {
            self[id].number() == inst.number()
                && self[id].ty == inst.ty
                && self.has_operands(id, args, literals)
        };
        self.interned.find(hash, same).map(|entry| entry.1)
    }

    /// Appends `id` to the globals.
    pub fn declare(&mut self, id: Id) {
        self[id].form = self.form_of(Type(id));
        let derived = self.type_flags(Type(id)) | self.constant_flags(id);
        self[id].flags |= Flags::GLOBAL | derived;
        if self[id].is(Flags::UNMODELLED) {
            self[id].flags -= Flags::PLAIN | Flags::CONSTANT;
        }
        self.globals.push(id);
    }

    pub fn has_capability(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    pub fn has_variable_pointers(&self) -> bool {
        self.has_capability(Capability::VariablePointers)
            || self.has_capability(Capability::VariablePointersStorageBuffer)
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions.iter().any(|&it| self.text(it) == name)
    }

    /// The string of an extension, an import or an `OpString`.
    pub fn text(&self, id: Id) -> String {
        crate::binary::string(self.literals(id))
    }

    /// Whether any entry point has such a mode.
    pub fn has_mode(&self, mode: Mode) -> bool {
        self.demands.modes.contains(&mode)
    }

    pub fn has_stage(&self, stage: ExecutionModel) -> bool {
        self.demands.stages.contains(&(stage as u32))
    }
}

fn form_hash(inst: &Inst, args: &[Id], literals: &[u32]) -> u64 {
    let mut hasher = FxHasher::default();
    (inst.op, inst.ty).hash(&mut hasher);
    args.iter().for_each(|arg| arg.hash(&mut hasher));
    literals.iter().for_each(|literal| literal.hash(&mut hasher));
    hasher.finish()
}
