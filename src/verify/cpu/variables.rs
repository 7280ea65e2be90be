//! Where each variable lives, under a name that both modules agree on.

use spirv::{Decoration, ExecutionModel, Op, StorageClass};

use super::code::{Code, Inst};
use super::number::mix;
use super::types::Shape;
use super::world::{Site, Space};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    /// In the slots after its pointer's.
    Registers,
    Memory(Space),
}

pub struct Variable {
    pub id: u32,
    pub class: Option<StorageClass>,
    /// What it holds.
    pub ty: u32,
    pub initializer: Option<u32>,
    pub home: Home,
    /// Its first address. For one in the registers, where the world holds its first values.
    pub region: u64,
    /// Of its pointer.
    pub slot: u32,
    pub site: Site,
    /// It is an input or an output with a location.
    pub is_varying: bool,
    /// Only the next stage of a pipeline sees it.
    pub is_hidden: bool,
}

impl Variable {
    pub fn new(code: &Code, inst: &Inst) -> Self {
        use StorageClass::*;
        let class = StorageClass::from_u32(inst.literals[0]);
        let (ty, initializer) = match inst.op {
            Op::Variable => (code.types.pointee(inst.result.ty), inst.ids.first().copied()),
            _ => (inst.ids.first().copied().unwrap_or(0), inst.ids.get(1).copied()),
        };
        let shares_outputs = matches!(
            code.entry.stage,
            ExecutionModel::TessellationControl
                | ExecutionModel::MeshEXT
                | ExecutionModel::MeshNV
                | ExecutionModel::TaskNV
        );
        let home = match class {
            Some(Workgroup) => Home::Memory(Space::Scratch),
            Some(Output) if shares_outputs => Home::Memory(Space::Output),
            Some(TaskPayloadWorkgroupEXT) if code.entry.stage == ExecutionModel::TaskEXT => {
                Home::Memory(Space::Output)
            }
            Some(
                Function
                | Private
                | Input
                | Output
                | RayPayloadKHR
                | IncomingRayPayloadKHR
                | HitAttributeKHR
                | CallableDataKHR
                | IncomingCallableDataKHR
                | HitObjectAttributeNV
                | HitObjectAttributeEXT,
            ) => Home::Registers,
            _ => Home::Memory(Space::Resource),
        };
        let space = if let Home::Memory(space) = home { space } else { Space::Resource };
        let region = if class == Some(Function) { 0 } else { space.region(name(code, inst, class, ty)) };
        let is_varying =
            matches!(class, Some(Input | Output)) && has_anywhere(code, inst.id, ty, Decoration::Location);
        let (slot, site) = (inst.result.slot, inst.site);
        Self { id: inst.id, class, ty, initializer, home, region, slot, site, is_varying, is_hidden: false }
    }

    /// Whether the lane gets its first value from outside.
    pub fn is_read_in(&self) -> bool {
        use StorageClass::*;
        matches!(self.class, Some(Input | IncomingRayPayloadKHR | IncomingCallableDataKHR | HitAttributeKHR))
    }

    /// Whether anything sees what a lane leaves in its own copy.
    pub fn is_read_out(&self) -> bool {
        use StorageClass::*;
        self.home == Home::Registers
            && !self.is_hidden
            && matches!(self.class, Some(Output | IncomingRayPayloadKHR | IncomingCallableDataKHR))
    }
}

/// On a variable, or on a member of its block.
pub fn has_anywhere(code: &Code, variable: u32, mut ty: u32, decoration: Decoration) -> bool {
    while let Shape::List(list) = code.types[ty].shape {
        ty = list.element;
    }
    let members = if let Shape::Struct(members) = &code.types[ty].shape { members.len() as u32 } else { 0 };
    code.module.decoration(variable, None, decoration).is_some()
        || (0..members).any(|member| code.module.decoration(ty, Some(member), decoration).is_some())
}

/// Ids differ between the modules, so a variable is known by what the application knows it by.
fn name(code: &Code, inst: &Inst, class: Option<StorageClass>, ty: u32) -> u64 {
    use Decoration::*;
    let module = code.module;
    let hash = |start, target, member, decorations: &[Decoration]| {
        let values = decorations.iter().map(|&it| module.decoration(target, member, it));
        values.fold(start, |hash, value| mix(hash, value.map_or(u64::MAX, u64::from)))
    };
    let has = |target, member, decoration| module.decoration(target, member, decoration).is_some();
    let start = u64::from(inst.literals[0]);
    let mut block = ty;
    while let Shape::List(list) = code.types[block].shape {
        block = list.element;
    }
    if has(inst.id, None, Binding) {
        // An image and its sampler may share a binding, and so may two views of one buffer. What can never
        // see a write is apart from what is written: translators from HLSL give both the same numbers.
        let promises = |decoration| has(inst.id, None, decoration) || has(block, Some(0), decoration);
        let is_constant = class == Some(StorageClass::Uniform) && has(block, None, Block)
            || promises(Restrict) && has(inst.id, None, NonWritable)
            || matches!(code.types[block].shape, Shape::Image { is_sampled: true, .. });
        let set = module.decoration(inst.id, None, DescriptorSet).unwrap_or(0);
        mix(hash(is_constant.into(), inst.id, None, &[Binding]), set.into())
    } else if has(inst.id, None, Location) || has(inst.id, None, BuiltIn) {
        hash(start, inst.id, None, &[Location, Component, Index, Patch, BuiltIn])
    } else if has(block, Some(0), Location) || has(block, Some(0), BuiltIn) {
        hash(start, block, Some(0), &[Location, Component, BuiltIn])
    } else if class == Some(StorageClass::PushConstant)
        || code.types[block].is_resource && class == Some(StorageClass::Workgroup)
    {
        // All such blocks are views of the same bytes.
        start
    } else {
        mix(start, code.variables.iter().filter(|it| it.class == class).count() as u64)
    }
}
