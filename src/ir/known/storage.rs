//! What each storage class holds, and who can change it.

use spirv::StorageClass;

use crate::ir::Memory;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Storage {
    /// Handles, which nothing can change.
    Descriptors,
    ReadOnly,
    Device,
    Workgroup,
    Output,
    Private,
    Function,
    /// What shaders hand to each other. Only instructions whose effects are the worst do the handing.
    Payload,
    /// It may overlap anything and change at any time.
    Unmodelled,
}

impl Storage {
    #[rustfmt::skip]
    #[inline]
    pub fn of(class: StorageClass) -> Self {
        use StorageClass::*;
        match class {
            UniformConstant | TileImageEXT | TileAttachmentQCOM => Self::Descriptors,
            Input | PushConstant | ShaderRecordBufferKHR => Self::ReadOnly,
            Uniform | StorageBuffer | PhysicalStorageBuffer | Image => Self::Device,
            Workgroup => Self::Workgroup,
            Output => Self::Output,
            Private => Self::Private,
            Function => Self::Function,
            CallableDataKHR | IncomingCallableDataKHR | RayPayloadKHR | IncomingRayPayloadKHR | HitAttributeKHR
            | HitObjectAttributeNV | HitObjectAttributeEXT | TaskPayloadWorkgroupEXT => Self::Payload,
            _ => Self::Unmodelled,
        }
    }

    /// All that a pointer of the class may reach.
    #[inline]
    pub fn memory(self) -> Memory {
        match self {
            Self::Descriptors | Self::ReadOnly => Memory::empty(),
            Self::Device => Memory::DEVICE,
            Self::Workgroup => Memory::WORKGROUP,
            Self::Output => Memory::OUTPUT,
            Self::Private => Memory::PRIVATE,
            Self::Function => Memory::FUNCTION | Memory::PARAMETER,
            Self::Payload => Memory::OTHER,
            Self::Unmodelled => Memory::all(),
        }
    }
}
