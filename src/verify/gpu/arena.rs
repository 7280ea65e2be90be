//! The memory that device addresses lead to. wgpu has no such buffers, so this one is made with Vulkan itself.

use anyhow::{Context, Result};
use ash::vk;
use wgpu::BufferUsages;
use wgpu::hal::api::Vulkan;

use super::Gpu;
use super::readback::{Source, Watched};
use crate::verify::compare::Layout;
use crate::verify::data::Generator;
use crate::verify::shader::{ARENA_BYTES, Resources};

/// There is one for a device, so that every run has the same addresses.
pub struct Arena {
    buffer: wgpu::Buffer,
    pub address: u64,
}

impl Arena {
    /// The device must have been opened with `bufferDeviceAddress`.
    pub fn new(device: &wgpu::Device) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let size = ARENA_BYTES as u64;
        let usage =
            Usage::SHADER_DEVICE_ADDRESS | Usage::STORAGE_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let descriptor = wgpu::BufferDescriptor {
            label: None,
            size,
            usage: BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        };
        // SAFETY: the buffer and its memory are made on this device, as the descriptor says, and wgpu then owns both.
        unsafe {
            let hal = device.as_hal::<Vulkan>().context("the device is not a Vulkan one")?;
            let raw = hal.raw_device();
            let buffer = raw.create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), None)?;
            let needs = raw.get_buffer_memory_requirements(buffer);
            let mut flags =
                vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
            let wanted = vk::MemoryAllocateInfo::default()
                .allocation_size(needs.size)
                .memory_type_index(needs.memory_type_bits.trailing_zeros())
                .push_next(&mut flags);
            let memory = raw.allocate_memory(&wanted, None)?;
            raw.bind_buffer_memory(buffer, memory, 0)?;
            let address =
                raw.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(buffer));
            drop(hal);
            let owned = wgpu::hal::vulkan::Buffer::from_raw_managed(buffer, memory, 0, needs.size);
            Ok(Self { buffer: device.create_buffer_from_hal::<Vulkan>(owned, &descriptor), address })
        }
    }
}

impl Gpu {
    pub(super) fn fill_arena(
        &self,
        resources: &Resources,
        data: &mut Generator,
        encoder: &mut wgpu::CommandEncoder,
        watched: &mut Vec<Watched>,
    ) {
        let Some(Arena { buffer, .. }) = self.arena.as_ref().filter(|_| !resources.pointees.is_empty())
        else {
            return;
        };
        for pointee in &resources.pointees {
            let (initial, start) = (data.block(&pointee.block), pointee.start as u64);
            self.queue.write_buffer(buffer, start, &initial);
            let source = Source::Part(buffer.clone(), start..start + initial.len() as u64);
            watched.push(Watched {
                name: pointee.name.clone(),
                layout: Layout::Fields(pointee.block.with_gaps()),
                initial,
                source,
            });
        }
        // No bind group tells wgpu that the shader uses it.
        let transition = wgpu::BufferTransition { buffer, state: wgpu::BufferUses::STORAGE_READ_WRITE };
        encoder.transition_resources([transition].into_iter(), std::iter::empty());
    }
}
