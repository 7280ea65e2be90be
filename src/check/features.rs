//! What a module's version, capabilities and extensions allow.

use spirv::{Capability, StorageClass};

use crate::binary::Header;

#[derive(Default)]
pub struct Features {
    pub int8: bool,
    pub int16: bool,
    pub int64: bool,
    pub float16: bool,
    pub float64: bool,
    pub demote: bool,
    pub buffer_pointers: bool,
    pub workgroup_pointers: bool,
    pub bindless: bool,
    /// A struct may.
    pub holds_handles: bool,
    pub casts_vectors_to_pointers: bool,
    /// A storage class, and the size in bytes of a small number that it may hold.
    small_accesses: Vec<(StorageClass, u32)>,
}

impl Features {
    pub fn of_version(header: Header) -> Self {
        Self { casts_vectors_to_pointers: header.at_least(1, 5), ..Self::default() }
    }

    /// A capability also declares those that it depends on.
    pub fn add(&mut self, capability: u32) {
        use Capability::*;
        use StorageClass::{Input, Output, PushConstant, StorageBuffer, Uniform, Workgroup};
        const HALF_DOT_PRODUCTS: [u32; 2] = [6912, 6913];
        let mut allow = |classes: &[StorageClass], bytes| {
            for access in classes.iter().map(|&class| (class, bytes)) {
                if !self.small_accesses.contains(&access) {
                    self.small_accesses.push(access);
                }
            }
        };
        match Capability::from_u32(capability) {
            Some(Int8 | DotProductInput4x8Bit) => self.int8 = true,
            Some(Int16) => self.int16 = true,
            Some(Int64 | Int64Atomics) => self.int64 = true,
            Some(Float16) => self.float16 = true,
            Some(Float64) => self.float64 = true,
            Some(DemoteToHelperInvocation) => self.demote = true,
            Some(VariablePointersStorageBuffer) => self.buffer_pointers = true,
            Some(VariablePointers) => (self.buffer_pointers, self.workgroup_pointers) = (true, true),
            Some(BindlessTextureNV) => (self.bindless, self.holds_handles) = (true, true),
            Some(DescriptorHeapEXT) => self.holds_handles = true,
            Some(StorageBuffer8BitAccess) => allow(&[StorageBuffer], 1),
            Some(StorageBuffer16BitAccess) => allow(&[StorageBuffer], 2),
            Some(UniformAndStorageBuffer8BitAccess) => allow(&[Uniform, StorageBuffer], 1),
            Some(UniformAndStorageBuffer16BitAccess) => allow(&[Uniform, StorageBuffer], 2),
            Some(StoragePushConstant8) => allow(&[PushConstant], 1),
            Some(StoragePushConstant16) => allow(&[PushConstant], 2),
            Some(StorageInputOutput16) => allow(&[Input, Output], 2),
            Some(WorkgroupMemoryExplicitLayout8BitAccessKHR) => allow(&[Workgroup], 1),
            Some(WorkgroupMemoryExplicitLayout16BitAccessKHR) => allow(&[Workgroup], 2),
            _ => self.float16 |= HALF_DOT_PRODUCTS.contains(&capability),
        }
    }

    /// The fewest bytes that can be read or written at once in a storage class.
    pub fn smallest_access(&self, class: u32) -> u32 {
        let anywhere = [(self.int8, 1), (self.int16, 2)].into_iter().filter(|it| it.0).map(|it| it.1);
        let here = self.small_accesses.iter().filter(|it| it.0 as u32 == class).map(|it| it.1);
        anywhere.chain(here).min().unwrap_or(4)
    }
}
