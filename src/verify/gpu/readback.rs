//! Brings what a shader wrote back from the device.

use anyhow::Result;

use super::Gpu;
use crate::verify::cells;
use crate::verify::compare::{Layout, Observation};

pub enum Source {
    Buffer(wgpu::Buffer),
    Part(wgpu::Buffer, std::ops::Range<u64>),
    Texture(wgpu::Texture),
}

pub struct Watched {
    pub name: String,
    pub layout: Layout,
    pub initial: Vec<u8>,
    pub source: Source,
}

impl Watched {
    pub fn image(name: String, texture: wgpu::Texture, initial: Vec<u8>) -> Self {
        let size =
            [texture.width(), texture.height(), texture.depth_or_array_layers()].map(|size| size as usize);
        let layout = Layout::Image { size, channels: cells::channels(texture.format()), is_target: false };
        Self { name, layout, initial, source: Source::Texture(texture) }
    }
}

impl Gpu {
    pub(super) fn observe(&self, Watched { name, layout, initial, source }: Watched) -> Result<Observation> {
        Ok(Observation { name, layout, initial, bytes: self.read(&source)? })
    }

    pub(super) fn read(&self, source: &Source) -> Result<Vec<u8>> {
        let (row, rows) = match source {
            Source::Buffer(buffer) => (buffer.size() as u32, 1),
            Source::Part(_, range) => ((range.end - range.start) as u32, 1),
            Source::Texture(texture) => (
                texture.width() * texture.format().block_copy_size(None).unwrap_or(4),
                texture.height() * texture.depth_or_array_layers(),
            ),
        };
        let pitch = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let staging = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (pitch * rows).into(),
            usage,
            mapped_at_creation: false,
        });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        match source {
            Source::Buffer(buffer) => encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, buffer.size()),
            Source::Part(buffer, range) => {
                encoder.copy_buffer_to_buffer(buffer, range.start, &staging, 0, u64::from(row))
            }
            Source::Texture(texture) => {
                let layout = wgpu::TexelCopyBufferLayout {
                    offset: 0,
                    bytes_per_row: Some(pitch),
                    rows_per_image: Some(texture.height()),
                };
                encoder.copy_texture_to_buffer(
                    texture.as_image_copy(),
                    wgpu::TexelCopyBufferInfo { buffer: &staging, layout },
                    texture.size(),
                );
            }
        }
        self.queue.submit([encoder.finish()]);
        // A failure shows when the range is asked for.
        staging.map_async(wgpu::MapMode::Read, .., drop);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(staging
            .get_mapped_range(..)?
            .chunks(pitch as usize)
            .flat_map(|padded| &padded[..row as usize])
            .copied()
            .collect())
    }
}
