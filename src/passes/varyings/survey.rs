//! Lists a module's inputs or outputs component by component, and finds those that cannot be taken apart.

use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, ExecutionModel, StorageClass};

use crate::ir::known::Role;
use crate::ir::{Declaration, Id, Ids, Marks, Module, Program, Scalar, Shape, Type, View};

/// Far more than any device has.
const MAX_LEAVES: usize = 1024;
/// An access to all vertices at once is taken apart only for this many.
const MAX_WHOLE_ARRAY: u32 = 32;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot {
    pub is_patch: bool,
    pub location: u32,
    pub component: u32,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct Manner: u8 {
        const FLAT = 1;
        const NO_PERSPECTIVE = 1 << 1;
        const CENTROID = 1 << 2;
        const PER_PRIMITIVE = 1 << 3;
        const PATCH = 1 << 4;
        const RELAXED = 1 << 5;
    }
}

impl Manner {
    const DECORATIONS: [(Self, Decoration); 6] = [
        (Self::FLAT, Decoration::Flat),
        (Self::NO_PERSPECTIVE, Decoration::NoPerspective),
        (Self::CENTROID, Decoration::Centroid),
        (Self::PER_PRIMITIVE, Decoration::PerPrimitiveEXT),
        (Self::PATCH, Decoration::Patch),
        (Self::RELAXED, Decoration::RelaxedPrecision),
    ];

    pub fn decorations(self) -> impl Iterator<Item = Decoration> {
        Self::DECORATIONS.into_iter().filter(move |it| self.contains(it.0)).map(|it| it.1)
    }
}

/// One scalar of a varying.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub slot: Slot,
    pub scalar: Scalar,
    pub manner: Manner,
    /// The scalar or the vector that it is part of, and its place there.
    pub row: Type,
    pub index: u32,
}

/// Each has the reason.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hold {
    /// It stays as it is, or goes as a whole.
    Whole(&'static str),
    /// It stays even if the other stage has no use for it.
    Always(&'static str),
}

pub struct Varying {
    pub variable: Id,
    pub name: Option<String>,
    /// The length of the array over vertices or primitives, which takes no locations.
    pub outer: Option<u32>,
    pub leaves: Vec<Leaf>,
    pub hold: Option<Hold>,
    pub is_loaded: bool,
}

pub struct Interface {
    pub class: StorageClass,
    pub varyings: Vec<Varying>,
    /// Outputs can be kept in locals, and written only where they are handed on.
    pub is_gathered: bool,
}

impl Varying {
    fn hold(&mut self, hold: Hold) {
        self.hold = self.hold.max(Some(hold));
    }
}

impl Interface {
    /// Of a program with one entry point. The error says why its layout is not known.
    pub fn new(program: &Program, stage: ExecutionModel, class: StorageClass) -> Result<Self, &'static str> {
        use ExecutionModel::*;
        let module = &program.module;
        if module.has_capability(Capability::GeometryShaderPassthroughNV) {
            return Err("a stage passes its inputs through");
        }
        let is_output = class == StorageClass::Output;
        let is_arrayed = match stage {
            TessellationControl => true,
            TessellationEvaluation | Geometry => !is_output,
            _ => is_output && matches!(stage, MeshEXT | MeshNV),
        };
        let (entry, listed) =
            (module.args(module.entry_points[0])[0], &module.args(module.entry_points[0])[1..]);
        let mut varyings: Vec<Varying> = Vec::new();
        for &variable in listed.iter().filter(|&&it| module.storage_class(it) == Some(class)) {
            let is_built_in = module
                .interface_annotations(variable)
                .any(|it| it.parameters_of(Decoration::BuiltIn).is_some());
            if !is_built_in && varyings.iter().all(|it| it.variable != variable) {
                varyings.push(
                    describe(module, variable, is_arrayed)
                        .ok_or("a varying has a layout that is not modelled")?,
                );
            }
        }
        let mut interface = Self { class, varyings, is_gathered: is_output && !is_arrayed };
        interface.find_uses(program, entry);
        Ok(interface)
    }

    fn find_uses(&mut self, Program { module, functions }: &Program, entry: Id) {
        const ESCAPES: &str = "an instruction takes its address";
        let mut pointers: FxHashMap<Id, (usize, Ids)> = self
            .varyings
            .iter()
            .enumerate()
            .map(|(position, it)| (it.variable, (position, Ids::new())))
            .collect();
        let is_output = self.class == StorageClass::Output;
        for &id in module.globals.iter().filter(|&&id| !module.is_debug(id)) {
            for (position, _) in module.args(id).iter().filter_map(|arg| pointers.get(arg)) {
                self.varyings[*position].hold(Hold::Always(ESCAPES));
            }
        }
        for function in functions {
            function.body().for_each_inst(&mut |id| {
                self.is_gathered &= function.id == entry || !module.opcode(id).is(Marks::EMITS);
                let Some((position, path)) =
                    module.args(id).iter().find_map(|arg| pointers.get(arg)).cloned()
                else {
                    return;
                };
                self.is_gathered &= function.id == entry;
                let varying = &mut self.varyings[position];
                match module.view(id) {
                    View::Chain { indices, .. } => {
                        _ = pointers.insert(id, (position, [&path, indices].concat().into()))
                    }
                    View::Load { .. } | View::Store { .. } => {
                        varying.is_loaded |= module.loaded_pointer(id).is_some();
                        if varying.locate(module, &path).is_none() {
                            varying.hold(Hold::Whole("it is indexed at run time"));
                        }
                    }
                    _ => {
                        for (position, _) in module.args(id).iter().filter_map(|arg| pointers.get(arg)) {
                            self.varyings[*position].hold(Hold::Always(ESCAPES));
                        }
                    }
                }
            });
        }
        for varying in self.varyings.iter_mut().filter(|_| is_output) {
            if !module.args(varying.variable).is_empty() && !self.is_gathered {
                varying.hold(Hold::Whole("it has an initializer"));
            }
            if varying.is_loaded && varying.hold.is_some() {
                varying.hold(Hold::Always("its own stage reads it"));
            }
        }
    }
}

impl Varying {
    /// The first leaf that these indices lead to, if they are constant.
    pub fn locate(&self, module: &Module, path: &[Id]) -> Option<usize> {
        let (mut ty, mut first) = (module.pointee(self.variable), 0);
        if let Some(length) = self.outer {
            ty = module.member_type(ty, 0).filter(|_| !path.is_empty() || length <= MAX_WHOLE_ARRAY)?;
        }
        for &index in path.iter().skip(usize::from(self.outer.is_some())) {
            let index = module.constant_index(index)?;
            let member = module.member_type(ty, index)?;
            first += (0..index)
                .filter_map(|it| module.member_type(ty, it))
                .map(|it| count_leaves(module, it))
                .sum::<usize>();
            ty = member;
        }
        Some(first)
    }
}

pub fn count_leaves(module: &Module, ty: Type) -> usize {
    let members = |count| {
        (0..count).filter_map(|it| module.member_type(ty, it)).map(|it| count_leaves(module, it)).sum()
    };
    module.member_count(ty).map_or(1, members)
}

fn describe(module: &Module, variable: Id, is_arrayed: bool) -> Option<Varying> {
    let Declaration::Variable { pointee, .. } = module.declaration(variable) else { return None };
    let has =
        |decoration| module.interface_annotations(variable).any(|it| it.parameters_of(decoration).is_some());
    if has(Decoration::PerViewNV) || has(Decoration::PerTaskNV) {
        return None;
    }
    let name = module.name(variable).or_else(|| module.name(module.without_arrays(pointee)));
    let mut varying =
        Varying { variable, name, outer: None, leaves: Vec::new(), hold: None, is_loaded: false };
    let mut ty = pointee;
    if is_arrayed && !has(Decoration::Patch) || has(Decoration::PerVertexKHR) {
        let Shape::Array { element, count } = module.shape(ty) else { return None };
        (ty, varying.outer) = (element, Some(count.unwrap_or(0)));
        if count.is_none() {
            varying.hold(Hold::Whole("a specialization constant sizes it"));
        }
    }
    let manner = if module.is_relaxed(variable) { Manner::RELAXED } else { Manner::empty() };
    let mut walker = Walker { module, varying, location: None };
    walker.enter((variable, None), ty, manner)?;
    Some(walker.varying)
}

struct Walker<'a> {
    module: &'a Module,
    varying: Varying,
    /// The next free one.
    location: Option<u32>,
}

impl Walker<'_> {
    /// Walks a variable or a member of a struct, which have decorations.
    fn enter(&mut self, (target, member): (Id, Option<u32>), ty: Type, mut manner: Manner) -> Option<()> {
        let mut component = 0;
        let notes = self.module.annotations(target).filter(|note| note.member() == member);
        for (kind, parameters) in notes.filter_map(|note| note.decoration()) {
            let own = Manner::DECORATIONS.iter().find(|it| it.1 as u32 == kind);
            match Decoration::from_u32(kind) {
                _ if let Some(own) = own => manner |= own.0,
                Some(Decoration::Location) => {
                    self.location = Some(*parameters.first().filter(|&&it| it < 1 << 16)?)
                }
                Some(Decoration::Component) => component = *parameters.first().filter(|&&it| it < 4)?,
                Some(Decoration::UserSemantic) => {}
                Some(Decoration::Sample)
                    if self.module.storage_class(self.varying.variable) == Some(StorageClass::Output) => {}
                Some(Decoration::Sample) => self.varying.hold(Hold::Always("it forces sample shading")),
                Some(
                    Decoration::Offset | Decoration::XfbBuffer | Decoration::XfbStride | Decoration::Stream,
                ) => self.varying.hold(Hold::Always("transform feedback may capture it")),
                _ if Role::of(kind) == Role::Description => {
                    self.varying.hold(Hold::Whole("a decoration ties it down"))
                }
                _ => self.varying.hold(Hold::Always("a decoration ties it down")),
            }
        }
        self.walk(ty, component, manner)
    }

    fn walk(&mut self, ty: Type, component: u32, manner: Manner) -> Option<()> {
        let module = self.module;
        let Some((scalar, count)) = module.numeric(ty) else {
            return (0..module.member_count(ty).filter(|&it| it > 0)?).try_for_each(|index| {
                match module.member_type(ty, index)? {
                    member if module.shape(ty) == Shape::Struct => {
                        self.enter((ty.0, Some(index)), member, manner)
                    }
                    member => self.walk(member, component, manner),
                }
            });
        };
        if scalar.width > 32 || !module.is_plain_type(ty) {
            self.varying.hold(Hold::Whole("its numbers cannot be packed"));
        }
        let (first, step) = (self.location?, scalar.width.div_ceil(32));
        for index in 0..count as u32 {
            let word = component + index * step;
            let slot = Slot {
                is_patch: manner.contains(Manner::PATCH),
                location: first + word / 4,
                component: word % 4,
            };
            self.varying.leaves.push(Leaf { slot, scalar, manner, row: ty, index });
            self.location = Some(slot.location + 1);
        }
        (self.varying.leaves.len() <= MAX_LEAVES).then_some(())
    }
}
