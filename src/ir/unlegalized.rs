//! What an HLSL compiler's raw output may hold, and SPIR-V may not.
//!
//! A handle or a logical pointer is *rooted*: SPIR-V wants it traced to its variable wherever it is used. HLSL
//! stores and passes such values like any other, so until a module is legal, the IR takes them to be plain.

use spirv::{Capability, ImageOperands, Op, StorageClass};

use super::{Flags, GlslOp, Id, Marks, Module, Shape, Type};

/// An operand that must point to a variable of one storage class.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    Interpolant,
    /// The image of a pointer to a texel.
    Image,
}

impl Anchor {
    pub fn class(self) -> StorageClass {
        match self {
            Self::Interpolant => StorageClass::Input,
            Self::Image => StorageClass::UniformConstant,
        }
    }
}

impl Module {
    /// Whether the type is rooted, or has a rooted part. It is known only for a module that was loaded as illegal.
    pub fn is_rooted_type(&self, ty: Type) -> bool {
        self[ty].is(Flags::ROOTED)
    }

    pub fn is_rooted(&self, value: Id) -> bool {
        self.is_rooted_type(self.type_of(value))
    }

    pub(super) fn rooted_flags(&self, ty: Type, derived: Flags) -> Flags {
        let is_rooted = match self.shape(ty) {
            Shape::Pointer { class: StorageClass::PhysicalStorageBuffer, .. } => false,
            Shape::Pointer { class, .. } => !self.has_variable_pointers_in(class),
            _ => derived.contains(Flags::HANDLE) && !self.has_capability(Capability::BindlessTextureNV),
        };
        if is_rooted { Flags::ROOTED | Flags::PLAIN } else { Flags::empty() }
    }

    pub fn has_variable_pointers_in(&self, class: StorageClass) -> bool {
        match class {
            StorageClass::StorageBuffer => self.has_variable_pointers(),
            StorageClass::Workgroup => self.has_capability(Capability::VariablePointers),
            _ => false,
        }
    }

    /// The first operand of an instruction, if it must point to a certain kind of variable.
    pub fn anchor(&self, id: Id) -> Option<(Anchor, Id)> {
        use GlslOp::*;
        let anchor = match (self[id].op, self[id].glsl()) {
            (Op::ImageTexelPointer, _) => Anchor::Image,
            (_, Some(InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset)) => {
                Anchor::Interpolant
            }
            _ => return None,
        };
        Some((anchor, *self.args(id).first()?))
    }

    /// The offset of an access to an image, if it is written as one that is computed.
    pub fn computed_offset(&self, id: Id) -> Option<Id> {
        let mask = self.literals(id).first().filter(|_| self.opcode(id).is(Marks::IMAGE_OPERANDS))?;
        let mask =
            Some(ImageOperands::from_bits_retain(*mask)).filter(|it| it.contains(ImageOperands::OFFSET))?;
        let before = (mask.bits() & (ImageOperands::OFFSET.bits() - 1)).count_ones()
            + u32::from(mask.contains(ImageOperands::GRAD));
        self.args(id).get((self[id].interleave.trailing_zeros() + before) as usize).copied()
    }

    /// Only a gather takes a computed offset on every device.
    pub fn is_gather(&self, id: Id) -> bool {
        use Op::*;
        matches!(self[id].op, ImageGather | ImageDrefGather | ImageSparseGather | ImageSparseDrefGather)
    }

    /// For the beginning and the end of a fragment's critical section, whether it is the beginning.
    pub fn interlock(&self, id: Id) -> Option<bool> {
        matches!(self[id].op, Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT)
            .then(|| self[id].op == Op::BeginInvocationInterlockEXT)
    }

    /// Whether HLSL has resources of this type and Vulkan has not: a struct of them, or an image of 16-bit floats.
    pub fn is_no_descriptor(&self, ty: Type) -> bool {
        let ty = self.without_arrays(ty);
        let is_half = |part| self.numeric(part).is_some_and(|it| it.0.width == 16);
        self[ty].op == Op::TypeStruct
            || self[ty].op == Op::TypeImage
                && self.inner_types(ty).any(is_half)
                && !self.has_capability(Capability::Float16ImageAMD)
    }

    /// What it takes to index an array of these descriptors differently in each lane.
    pub fn non_uniform_capability(&self, variable: Id) -> Capability {
        use Capability::*;
        const BUFFER: u32 = spirv::Dim::DimBuffer as u32;
        const SUBPASS: u32 = spirv::Dim::DimSubpassData as u32;
        let ty = self.without_arrays(self.pointee(variable));
        match (self[ty].op, self.literals(ty)) {
            (Op::TypeImage, [SUBPASS, ..]) => InputAttachmentArrayNonUniformIndexing,
            (Op::TypeImage, [BUFFER, _, _, _, 2, ..]) => StorageTexelBufferArrayNonUniformIndexing,
            (Op::TypeImage, [BUFFER, ..]) => UniformTexelBufferArrayNonUniformIndexing,
            (Op::TypeImage, [_, _, _, _, 2, ..]) => StorageImageArrayNonUniformIndexing,
            (Op::TypeStruct, _)
                if self.storage_class(variable) == Some(StorageClass::Uniform)
                    && self.is_decorated(ty, spirv::Decoration::Block) =>
            {
                UniformBufferArrayNonUniformIndexing
            }
            (Op::TypeStruct, _) => StorageBufferArrayNonUniformIndexing,
            (Op::TypeAccelerationStructureKHR, _) => ShaderNonUniform,
            _ => SampledImageArrayNonUniformIndexing,
        }
    }
}
