//! Reads a constant buffer in place, where the code indexes a local copy of it.
//!
//! ```text
//! var a; a = *lights; use(a[i])     =>     use(lights[i])
//! ```
//!
//! Otherwise every lane copies the whole array. The copy may have been made in any way that keeps each member
//! in its place: whole, member by member, or through a type without a layout. Push constants are left out,
//! since their arrays must be indexed alike in all lanes.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirv::StorageClass;

use super::Context;
use crate::analysis::root_of;
use crate::ir::{Editor, Function, Id, Ids, Literals, Module, Node, Region, Shape, Traits, Type, View};
use crate::options::Pass;

/// How deeply a value is followed to its load.
const MAX_DEPTH: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Index {
    Constant(u32),
    Computed(Id),
}

/// A place in memory that nothing writes.
#[derive(Clone)]
pub struct Source {
    root: Id,
    path: SmallVec<[Index; 6]>,
    /// One of the loads or pointers that it was read through, for the marks on it.
    pointer: Id,
}

impl Source {
    pub fn of(module: &Module, context: &Context, value: Id) -> Option<Self> {
        Tracer { module, context, confined: &FxHashSet::default() }.value(value, 0)
    }

    /// Appends a load of what lies at `indices` within it.
    pub fn load(&self, edit: &mut Editor, nodes: &mut Vec<Node>, origin: Id, indices: &[Id]) -> Option<Id> {
        let own = self.path.iter().map(|&index| match index {
            Index::Constant(value) => edit.u32_constant(value),
            Index::Computed(id) => id,
        });
        let indices: Ids = own.chain(indices.iter().copied()).collect();
        let (class, whole) =
            edit.pointer(self.root).filter(|_| indices.len() <= crate::binary::MAX_INDICES)?;
        let pointee = indices.iter().try_fold(whole, |ty, &index| edit.indexed_type(ty, index))?;
        let ty = edit.pointer_type(class, pointee);
        let pointer = edit.append(
            nodes,
            origin,
            View::Chain { ty, base: self.root, indices: &indices, is_in_bounds: false },
        );
        edit.pass_on_marks(self.pointer, pointer);
        Some(edit.append(nodes, origin, View::Load { pointer }))
    }
}

struct Tracer<'a> {
    module: &'a Module,
    context: &'a Context<'a>,
    /// Loads that may not be done again here.
    confined: &'a FxHashSet<Id>,
}

impl Tracer<'_> {
    fn value(&self, value: Id, depth: usize) -> Option<Source> {
        match self.module.view(value) {
            _ if depth == MAX_DEPTH => None,
            View::Load { pointer } => self.place(value, pointer),
            View::CopyLogical { value, .. } => self.value(value, depth + 1),
            View::Extract { composite, path } => {
                let mut source = self.value(composite, depth + 1)?;
                source.path.extend(path.iter().map(|&index| Index::Constant(index)));
                Some(source)
            }
            View::Construct { ty, parts } => {
                self.whole(ty, parts.iter().map(|&it| self.value(it, depth + 1)))
            }
            _ => None,
        }
    }

    fn place(&self, load: Id, pointer: Id) -> Option<Source> {
        let (module, facts) = (self.module, &self.context.facts);
        let (class, root) = (module.storage_class(pointer)?, root_of(module, pointer));
        let is_buffer = matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer);
        let is_descriptor = class == StorageClass::UniformConstant && module.is_rooted(load);
        if !is_buffer && !is_descriptor || !module.is_variable(root) || self.confined.contains(&load) {
            return None;
        }
        let (effects, path) = (facts.effects(module, load), path_of(module, pointer)?);
        // An index into an array of buffers would choose a descriptor.
        let mut ty = module.pointee(root);
        for _ in path.iter().filter(|_| is_buffer) {
            let Shape::Array { element, .. } = module.shape(ty) else { break };
            ty = element;
        }
        let is_inside = is_descriptor || module.shape(ty) == Shape::Struct;
        let index = |&id: &Id| module.constant_index(id).map_or(Index::Computed(id), Index::Constant);
        (is_inside && effects.has(Traits::MERGE) && effects.reads.is_empty()).then(|| Source {
            root,
            path: path.iter().map(index).collect(),
            pointer: if module.is_non_uniform(load) { load } else { pointer },
        })
    }

    /// The composite whose members, all of them and in order, these are.
    fn whole(&self, ty: Type, mut members: impl Iterator<Item = Option<Source>>) -> Option<Source> {
        let (module, mut whole) = (self.module, members.next()??);
        whole.path.pop().filter(|&it| it == Index::Constant(0))?;
        let mut count = 1;
        for member in members {
            let member = member?;
            let is_next = member.path.split_last() == Some((&Index::Constant(count), &whole.path));
            (is_next && member.root == whole.root).then(|| count += 1)?;
        }
        let step = |ty, index: &Index| match (*index, module.shape(ty)) {
            (_, Shape::Array { element, .. }) => Some(element),
            (Index::Constant(index), _) => module.member_type(ty, index),
            (Index::Computed(id), _) => module.indexed_type(ty, id),
        };
        let own = whole.path.iter().try_fold(module.pointee(whole.root), step)?;
        let are_buffers =
            whole.path.len() < 2 && module.is_block(module.without_arrays(own)) && module.is_sized_array(own);
        let is_alike =
            std::mem::discriminant(&module.shape(own)) == std::mem::discriminant(&module.shape(ty));
        let is_complete = [own, ty].iter().all(|&it| module.member_count(it) == Some(count));
        (is_alike && is_complete && !are_buffers).then_some(whole)
    }

    /// `stores` are sorted, and the first `depth` indices of their paths lead to a part of type `ty`.
    fn stored(&self, ty: Type, stores: &[(Literals, Id)], depth: usize) -> Option<Source> {
        match stores {
            [(path, value)] if path.len() == depth => self.value(*value, 0),
            _ if depth == MAX_DEPTH || stores[0].0.len() == depth => None,
            _ => {
                let members = (0..).zip(stores.chunk_by(|a, b| a.0[depth] == b.0[depth]));
                self.whole(
                    ty,
                    members.map(|(index, stores)| {
                        let member =
                            self.module.member_type(ty, index).filter(|_| stores[0].0[depth] == index)?;
                        self.stored(member, stores, depth + 1)
                    }),
                )
            }
        }
    }
}

/// The indices from a pointer's variable to it.
fn path_of(module: &Module, mut pointer: Id) -> Option<Ids> {
    let mut path = Ids::new();
    while let View::Chain { base, indices, .. } = module.view(pointer) {
        path.insert_from_slice(0, indices);
        pointer = base;
    }
    module.is_variable(pointer).then_some(path)
}

fn chooses_descriptor(module: &Module, pointer: Id) -> bool {
    let is_array = matches!(module.shape(module.pointee(root_of(module, pointer))), Shape::Array { .. });
    is_array
        && path_of(module, pointer)
            .is_some_and(|path| path.first().is_some_and(|&it| !module.is_constant(it)))
}

/// The local variables that get some part of a constant buffer, each with its number of stores.
fn find_copies(module: &Module, context: &Context, function: &Function) -> FxHashMap<Id, usize> {
    let mut copies = FxHashMap::default();
    function.body().for_each_inst(&mut |id| {
        if let Some(variable) = module.written_pointer(id).map(|it| root_of(module, it))
            && context.is_local_variable(module, variable)
            && module.numeric(module.pointee(variable)).is_none()
            && let View::Store { value, .. } = module.view(id)
            && Source::of(module, context, value).is_some()
        {
            *copies.entry(variable).or_default() += 1;
        }
    });
    copies
}

/// The functions that are handed a copy with an array in it, which only inlining can take away.
pub fn callees_of_copies(module: &Module, context: &Context, functions: &[Function]) -> FxHashSet<Id> {
    let mut callees = FxHashSet::default();
    for function in functions.iter().filter(|it| it.body().end.is_some()) {
        let copies = find_copies(module, context, function);
        function.body().for_each_inst(&mut |id| {
            let is_copy = |&it: &Id| copies.contains_key(&it) && has_array(module, module.pointee(it));
            callees.extend(module.call(id).filter(|call| call.1.iter().any(is_copy)).map(|call| call.0));
        });
    }
    callees
}

pub fn has_array(module: &Module, ty: Type) -> bool {
    module.is_sized_array(ty) || module.members(ty).iter().any(|&member| module.is_sized_array(member))
}

/// Returns whether any load now goes to the buffer.
pub fn run(edit: &mut Editor, function: &mut Function, context: &Context) -> bool {
    let mut copies = find_copies(edit, context, function);
    if copies.is_empty() {
        return false;
    }
    function.body().for_each_inst(&mut |id| {
        let others = match edit.view(id) {
            View::Load { .. } | View::Chain { .. } => &[],
            View::Store { value, .. } if Source::of(edit, context, value).is_some() => &[],
            _ => edit.args(id),
        };
        others
            .iter()
            .filter(|&&it| edit.is_pointer(it))
            .for_each(|&it| _ = copies.remove(&root_of(edit, it)));
    });
    let body = edit.body(function);
    let (sources, confined) = Default::default();
    let mut rewriter = Rewriter { edit, context, copies, sources, confined, has_changed: false };
    rewriter.region(body);
    rewriter.has_changed
}

struct Rewriter<'a> {
    edit: &'a mut Editor,
    context: &'a Context<'a>,
    copies: FxHashMap<Id, usize>,
    /// For each variable whose stores all stand in one region around here, and have been passed.
    sources: FxHashMap<Id, Source>,
    /// The loads that chose a descriptor in a region that has ended. Its index may be uniform only there, as in a
    /// waterfall loop.
    confined: FxHashSet<Id>,
    has_changed: bool,
}

impl Rewriter<'_> {
    fn region(&mut self, region: &mut Region) {
        let mut stores = FxHashMap::<Id, Vec<(Literals, Id)>>::default();
        for mut node in std::mem::take(&mut region.nodes) {
            match &mut node {
                Node::Inst(id) => _ = self.inst(*id, &mut stores, &mut region.nodes),
                Node::Construct(construct) => construct.regions.iter_mut().for_each(|it| self.region(it)),
                Node::Debug(_) => {}
            }
            region.nodes.push(node);
        }
        stores.keys().for_each(|variable| _ = self.sources.remove(variable));
        let chooses =
            |&id: &Id| self.edit.loaded_pointer(id).is_some_and(|it| chooses_descriptor(self.edit, it));
        self.confined.extend(region.insts().map(|it| it.1).filter(chooses));
    }

    fn inst(
        &mut self,
        id: Id,
        stores: &mut FxHashMap<Id, Vec<(Literals, Id)>>,
        out: &mut Vec<Node>,
    ) -> Option<()> {
        let edit = &mut *self.edit;
        match edit.view(id) {
            View::Store { pointer, value } => {
                let (variable, count) = self.copies.get_key_value(&root_of(edit, pointer))?;
                let path = path_of(edit, pointer)?
                    .iter()
                    .map(|&it| edit.constant_index(it))
                    .collect::<Option<_>>()?;
                let seen = stores.entry(*variable).or_default();
                seen.push((path, value));
                (seen.len() == *count).then(|| seen.sort())?;
                let tracer = Tracer { module: edit, context: self.context, confined: &self.confined };
                self.sources.insert(*variable, tracer.stored(edit.pointee(*variable), seen, 0)?);
            }
            View::Load { pointer } => {
                let (source, ty) = (self.sources.get(&root_of(edit, pointer))?, edit.type_of(id));
                // To convert an array would cost more than the copy did.
                let path = path_of(edit, pointer).filter(|_| !has_array(edit, ty) || edit.is_rooted(id))?;
                let mut nodes = Vec::new();
                let loaded = source.load(edit, &mut nodes, id, &path)?;
                let value = edit.convert(&mut nodes, id, loaded, ty)?;
                edit.replace(id, value);
                out.append(&mut nodes);
                self.context.count(Pass::IndexInPlace);
                self.has_changed = true;
            }
            _ => {}
        }
        Some(())
    }
}
