//! Which memory a pointer may reach, and whether two pointers may overlap.
//!
//! Compilers rarely write `Aliased`, so buffers are assumed to overlap unless they are `Restrict`.

use smallvec::SmallVec;
use spirv::{Decoration, ExecutionModel, Op, StorageClass};

use crate::ir::known::{Steadiness, Storage};
use crate::ir::{Extent, Flags, Id, IdMap, Memory, Module, Shape, Type};

#[derive(Clone, Copy)]
pub struct Access {
    /// The pointer that this one is an access chain into: a variable, if that is known.
    pub root: Id,
    /// Empty if nothing can write there.
    pub memory: Memory,
    /// Every access must happen, once and in place.
    pub is_volatile: bool,
    /// The module declares that it does not write there, though it might through another name.
    pub is_read_only: bool,
    /// The root is a variable that no other variable overlaps.
    is_exclusive: bool,
}

impl Default for Access {
    /// For a variable that the analysis has not seen.
    fn default() -> Self {
        Self {
            root: Id::NONE,
            memory: Memory::all(),
            is_volatile: true,
            is_read_only: false,
            is_exclusive: false,
        }
    }
}

pub struct Aliasing {
    globals: IdMap<Access>,
    /// Where a pointer of unknown origin may reach something volatile.
    volatile: Memory,
}

#[inline(always)]
pub fn root_of(module: &Module, pointer: Id) -> Id {
    let mut pointer = module.resolve(pointer);
    while module[pointer].is_access_chain() || module[pointer].op() == Op::CopyObject {
        pointer = module.resolve(module.arg(pointer, 0));
    }
    pointer
}

impl Aliasing {
    pub fn new(module: &Module) -> Self {
        let mut aliasing = Self {
            globals: IdMap::new(Extent(module.globals.last().map_or(0, |last| last.index() + 1))),
            volatile: Memory::empty(),
        };
        for id in module.ids().filter(|&id| module[id].is(Flags::VOLATILE)) {
            let is_local =
                matches!(module.storage_class(id), Some(StorageClass::Function | StorageClass::Private));
            aliasing.volatile |= if is_local { Memory::all() } else { Memory::SHARED };
        }
        for &id in module.globals.iter().filter(|&&id| module[id].op() == Op::Variable) {
            aliasing.globals[id] = global_access(module, id);
        }
        aliasing
    }

    #[inline(always)]
    pub fn access(&self, module: &Module, pointer: Id) -> Access {
        let mut access = self.root_access(module, root_of(module, pointer));
        access.is_volatile |= !self.volatile.is_empty() && has_volatile_link(module, pointer);
        access
    }

    #[inline(always)]
    fn root_access(&self, module: &Module, root: Id) -> Access {
        let inst = &module[root];
        match inst.op() {
            Op::Variable if inst.is(Flags::GLOBAL) => self.globals[root],
            Op::Variable => {
                let is_volatile = inst.is(Flags::VOLATILE);
                Access {
                    root,
                    memory: one_of(Memory::FUNCTION, inst.ordinal()),
                    is_volatile,
                    is_read_only: false,
                    is_exclusive: true,
                }
            }
            op => {
                let class = module.storage_class(root).unwrap_or(StorageClass::Generic);
                let is_parameter = op == Op::FunctionParameter && class == StorageClass::Function;
                let storage = Storage::of(class);
                let memory = if is_parameter { Memory::PARAMETER } else { storage.memory() };
                let is_volatile = self.volatile.intersects(memory)
                    || class == StorageClass::Input
                    || storage == Storage::Unmodelled;
                Access { root, memory, is_volatile, is_read_only: false, is_exclusive: false }
            }
        }
    }

    pub fn is_volatile_image(&self, module: &Module, image: Id) -> bool {
        if self.volatile.is_empty() {
            return false;
        }
        let root =
            if module[image].op() == Op::Load { root_of(module, module.arg(image, 0)) } else { Id::NONE };
        let is_traced = module[root].op() == Op::Variable
            && module.storage_class(root).map(Storage::of) == Some(Storage::Descriptors);
        !is_traced
            || (module[root].flags | module[image].flags).contains(Flags::VOLATILE)
            || has_volatile_link(module, module.arg(image, 0))
    }

    pub fn may_overlap(&self, module: &Module, a: Id, b: Id) -> bool {
        let (first, second) = (self.access(module, a), self.access(module, b));
        if first.root != second.root || !first.root.is_some() {
            return first.memory.intersects(second.memory) && !(first.is_exclusive && second.is_exclusive);
        }
        let (a, b) = (path_of(module, a), path_of(module, b));
        // Two elements of a descriptor array may be the same buffer, at any offset.
        let is_buffer_array = first.memory.intersects(Memory::DEVICE)
            && matches!(module.shape(module.pointee(first.root)), Shape::Array { element, .. }
                if module[first.root].is_variable() || module.is_block(module.without_arrays(element)));
        if is_buffer_array && a.first() != b.first() {
            return true;
        }
        let differ = |(&x, &y): (&Id, &Id)| {
            module.constant_index(x).zip(module.constant_index(y)).is_some_and(|(x, y)| x != y)
        };
        !a.iter().zip(&b).any(differ)
    }
}

/// Whether a step from the root to the pointer is decorated as volatile.
#[cold]
fn has_volatile_link(module: &Module, pointer: Id) -> bool {
    let mut pointer = module.resolve(pointer);
    while module[pointer].is_access_chain() || module[pointer].op() == Op::CopyObject {
        if module[pointer].is(Flags::VOLATILE) {
            return true;
        }
        pointer = module.resolve(module.arg(pointer, 0));
    }
    false
}

/// The indices from the root to the pointer.
fn path_of(module: &Module, mut pointer: Id) -> SmallVec<[Id; 8]> {
    let mut path = SmallVec::new();
    while module[pointer].is_access_chain() || module[pointer].op() == Op::CopyObject {
        path.insert_from_slice(0, &module.args(pointer)[1..]);
        pointer = module.resolve(module.arg(pointer, 0));
    }
    path
}

/// The bit that stands for `variable` in a range of bits.
#[inline]
fn one_of(range: Memory, ordinal: u32) -> Memory {
    Memory::from_bits_retain(1 << (range.bits().trailing_zeros() + ordinal % range.bits().count_ones()))
}

fn global_access(module: &Module, root: Id) -> Access {
    let (class, pointee) = module.pointer(root).unwrap_or((StorageClass::Generic, Type::NONE));
    let block = module.without_arrays(pointee);
    let on_members = |decoration| {
        module
            .annotations(block)
            .filter(|note| note.member().is_some() && note.parameters_of(decoration).is_some())
            .count()
    };
    let has = |decoration| {
        module.is_decorated(root, decoration)
            || module[block].op() == Op::TypeStruct && on_members(decoration) == module.args(block).len()
    };
    let is_aliased = module.is_decorated(root, Decoration::Aliased);
    let (storage, flags) = (Storage::of(class), module[root].flags | module[pointee].flags);
    let range = storage.memory();
    let (memory, is_exclusive) = match class {
        _ if flags.contains(Flags::UNMODELLED) => (range, false),
        StorageClass::Uniform | StorageClass::StorageBuffer if is_aliased => (Memory::ALIASED_DEVICE, false),
        StorageClass::Uniform if module.is_decorated(block, Decoration::Block) => (Memory::empty(), true),
        StorageClass::Uniform | StorageClass::StorageBuffer if !has(Decoration::Restrict) => {
            (Memory::ALIASED_DEVICE, false)
        }
        StorageClass::Uniform | StorageClass::StorageBuffer if has(Decoration::NonWritable) => {
            (Memory::empty(), true)
        }
        StorageClass::Uniform | StorageClass::StorageBuffer => {
            (one_of(Memory::RESTRICT_DEVICE, module[root].ordinal()), true)
        }
        StorageClass::Workgroup if module.is_decorated(block, Decoration::Block) => (range, false),
        StorageClass::Workgroup | StorageClass::Output | StorageClass::Private if !is_aliased => {
            (one_of(range, module[root].ordinal()), true)
        }
        _ => (range, false),
    };
    let is_volatile = match storage {
        // The decoration is about the image, not about the handle that is loaded here.
        Storage::Descriptors => flags.contains(Flags::UNMODELLED),
        Storage::Unmodelled => true,
        _ => {
            flags.contains(Flags::VOLATILE)
                || class == StorageClass::Input && changes_while_running(module, root)
        }
    };
    Access { root, memory, is_volatile, is_read_only: has(Decoration::NonWritable), is_exclusive }
}

fn changes_while_running(module: &Module, input: Id) -> bool {
    use ExecutionModel::*;
    let mut built_ins = module
        .interface_annotations(input)
        .filter_map(|note| note.parameters_of(Decoration::BuiltIn)?.first());
    built_ins.any(|&built_in| match Steadiness::of(built_in) {
        Steadiness::Steady | Steadiness::PerSample => false,
        Steadiness::RayEnd => module.has_stage(IntersectionKHR),
        Steadiness::Placement => [RayGenerationKHR, IntersectionKHR, ClosestHitKHR, MissKHR, CallableKHR]
            .into_iter()
            .any(|it| module.has_stage(it)),
        Steadiness::Helper | Steadiness::Unmodelled => true,
    })
}
