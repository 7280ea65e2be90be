//! Makes and fills the resources of one run.

use std::num::NonZeroU32;

use wgpu::util::DeviceExt;
use wgpu::{BindingResource, BindingType, BufferUsages, TextureFormat, TextureUsages, TextureViewDimension};

use super::Gpu;
use super::readback::{Source, Watched};
use crate::verify::cells;
use crate::verify::compare::Layout;
use crate::verify::data::Generator;
use crate::verify::shader::{Kind, SamplerKind};

const IMAGE_SIZE: u32 = 32;
const VOLUME_SIZE: u32 = 8;
/// Enough for the faces of a cube.
const LAYERS: u32 = 6;
const MIP_LEVELS: u32 = 4;
/// A longer descriptor array repeats its resources.
const MAX_DISTINCT: u32 = 8;

fn binding_type(kind: &Kind) -> BindingType {
    let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    match *kind {
        Kind::Uniform(_) => buffer(wgpu::BufferBindingType::Uniform),
        Kind::Storage { is_writable, .. } => {
            buffer(wgpu::BufferBindingType::Storage { read_only: !is_writable })
        }
        Kind::Sampler(SamplerKind::Filtering) => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        Kind::Sampler(SamplerKind::Nearest) => BindingType::Sampler(wgpu::SamplerBindingType::NonFiltering),
        Kind::Sampler(SamplerKind::Comparison) => BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
        Kind::Texture { dimension, format, is_multisampled } => {
            let sample_type = match format.sample_type(None, None) {
                Some(wgpu::TextureSampleType::Float { .. }) | None => {
                    wgpu::TextureSampleType::Float { filterable: !is_multisampled }
                }
                Some(other) => other,
            };
            BindingType::Texture { sample_type, view_dimension: dimension, multisampled: is_multisampled }
        }
        Kind::Image { dimension, format, access } => {
            BindingType::StorageTexture { access, format, view_dimension: dimension }
        }
    }
}

pub fn layout_entry(
    binding: u32,
    visibility: wgpu::ShaderStages,
    kind: &Kind,
    count: Option<u32>,
) -> wgpu::BindGroupLayoutEntry {
    wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty: binding_type(kind),
        count: count.and_then(NonZeroU32::new),
    }
}

/// What one binding holds. Only one of the lists is in use.
#[derive(Default)]
pub struct Bound {
    buffers: Vec<wgpu::Buffer>,
    samplers: Vec<wgpu::Sampler>,
    views: Vec<wgpu::TextureView>,
    count: Option<u32>,
}

impl Bound {
    pub fn buffer(buffer: wgpu::Buffer) -> Self {
        Self { buffers: vec![buffer], ..Self::default() }
    }
}

fn repeated<T>(items: &[T], count: Option<u32>) -> Vec<&T> {
    items.iter().cycle().take(count.unwrap_or(1) as usize).collect()
}

impl Gpu {
    pub(super) fn bind_group(&self, layout: &wgpu::BindGroupLayout, bindings: &[Bound]) -> wgpu::BindGroup {
        let lists = bindings.iter().map(|bound| {
            let buffers: Vec<_> = repeated(&bound.buffers, bound.count)
                .into_iter()
                .map(|it| it.as_entire_buffer_binding())
                .collect();
            (
                bound.count.is_some(),
                buffers,
                repeated(&bound.samplers, bound.count),
                repeated(&bound.views, bound.count),
            )
        });
        let lists: Vec<_> = lists.collect();
        let entries = (0..).zip(&lists).map(|(binding, (is_array, buffers, samplers, views))| {
            let resource = match (is_array, &buffers[..], &samplers[..], &views[..]) {
                (false, [buffer], ..) => BindingResource::Buffer(buffer.clone()),
                (false, _, [sampler], _) => BindingResource::Sampler(sampler),
                (false, .., [view]) => BindingResource::TextureView(view),
                (_, [_, ..], ..) => BindingResource::BufferArray(buffers),
                (_, _, [_, ..], _) => BindingResource::SamplerArray(samplers),
                _ => BindingResource::TextureViewArray(views),
            };
            wgpu::BindGroupEntry { binding, resource }
        });
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries.collect::<Vec<_>>(),
        })
    }

    pub(super) fn buffer(&self, contents: &[u8], usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    }

    /// Adds to `watched` whatever the shader can write.
    pub(super) fn make(
        &self,
        name: &str,
        kind: &Kind,
        count: Option<u32>,
        data: &mut Generator,
        watched: &mut Vec<Watched>,
    ) -> Bound {
        let mut bound = Bound { count, ..Bound::default() };
        for element in 0..count.unwrap_or(1).min(MAX_DISTINCT) {
            let name = if count.is_some() { format!("element {element} of {name}") } else { name.to_owned() };
            match *kind {
                Kind::Uniform(ref block) => {
                    bound.buffers.push(self.buffer(&data.block(block), BufferUsages::UNIFORM))
                }
                Kind::Storage { ref block, is_writable } => {
                    let initial = data.block(block);
                    let buffer = self.buffer(&initial, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
                    if is_writable {
                        watched.push(Watched {
                            name,
                            layout: Layout::Fields(block.with_gaps()),
                            initial,
                            source: Source::Buffer(buffer.clone()),
                        });
                    }
                    bound.buffers.push(buffer);
                }
                Kind::Sampler(kind) => bound.samplers.push(self.sampler(kind)),
                Kind::Texture { dimension, format, is_multisampled: true } => {
                    bound.views.push(view(&self.multisampled(format, data), dimension))
                }
                Kind::Texture { dimension, format, .. } => {
                    let levels = if dimension == TextureViewDimension::D1 { 1 } else { MIP_LEVELS };
                    bound.views.push(view(
                        &self.texture(dimension, format, levels, TextureUsages::TEXTURE_BINDING, data).0,
                        dimension,
                    ));
                }
                Kind::Image { dimension, format, access } => {
                    let (texture, initial) = self.texture(
                        dimension,
                        format,
                        1,
                        TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC,
                        data,
                    );
                    bound.views.push(view(&texture, dimension));
                    if access != wgpu::StorageTextureAccess::ReadOnly {
                        watched.push(Watched::image(name, texture, initial));
                    }
                }
            }
        }
        bound
    }

    fn sampler(&self, kind: SamplerKind) -> wgpu::Sampler {
        let (filter, mipmap_filter) = match kind {
            SamplerKind::Nearest => (wgpu::FilterMode::Nearest, wgpu::MipmapFilterMode::Nearest),
            _ => (wgpu::FilterMode::Linear, wgpu::MipmapFilterMode::Linear),
        };
        // Generated coordinates are often far outside the image, where clamping would hide them.
        let address_mode = wgpu::AddressMode::Repeat;
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: address_mode,
            address_mode_v: address_mode,
            address_mode_w: address_mode,
            mag_filter: filter,
            min_filter: filter,
            mipmap_filter,
            compare: (kind == SamplerKind::Comparison).then_some(wgpu::CompareFunction::Less),
            ..Default::default()
        })
    }

    fn texture(
        &self,
        view: TextureViewDimension,
        format: TextureFormat,
        levels: u32,
        usage: TextureUsages,
        data: &mut Generator,
    ) -> (wgpu::Texture, Vec<u8>) {
        let (width, height, depth) = match view {
            TextureViewDimension::D1 => (IMAGE_SIZE, 1, 1),
            TextureViewDimension::D2 => (IMAGE_SIZE, IMAGE_SIZE, 1),
            TextureViewDimension::D2Array => (IMAGE_SIZE, IMAGE_SIZE, LAYERS),
            TextureViewDimension::Cube => (VOLUME_SIZE, VOLUME_SIZE, 6),
            TextureViewDimension::CubeArray => (VOLUME_SIZE, VOLUME_SIZE, 6 * LAYERS),
            TextureViewDimension::D3 => (VOLUME_SIZE, VOLUME_SIZE, VOLUME_SIZE),
        };
        let descriptor = wgpu::TextureDescriptor {
            size: wgpu::Extent3d { width, height, depth_or_array_layers: depth },
            mip_level_count: levels,
            dimension: view.compatible_texture_dimension(),
            usage,
            ..target_descriptor(format, 1)
        };
        let sizes = (0..levels).filter_map(|level| descriptor.mip_level_size(level));
        let texels: u32 = sizes.map(|size| size.width * size.height * size.depth_or_array_layers).sum();
        let bytes = data.rows(&cells::channels(format), texels as usize);
        (
            self.device.create_texture_with_data(
                &self.queue,
                &descriptor,
                wgpu::util::TextureDataOrder::MipMajor,
                &bytes,
            ),
            bytes,
        )
    }

    /// Nothing can be copied into one, so it has a single colour.
    fn multisampled(&self, format: TextureFormat, data: &mut Generator) -> wgpu::Texture {
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT;
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            sample_count: 4,
            usage,
            ..target_descriptor(format, IMAGE_SIZE)
        });
        let [r, g, b, a] = [(); 4].map(|()| data.float().abs());
        let view = texture.create_view(&Default::default());
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let color_attachments = &[Some(super::draw::cleared(&view, wgpu::Color { r, g, b, a }))];
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
        self.queue.submit([encoder.finish()]);
        texture
    }
}

pub fn target_descriptor(format: TextureFormat, size: u32) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size, height: size, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

fn view(texture: &wgpu::Texture, dimension: TextureViewDimension) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor { dimension: Some(dimension), ..Default::default() })
}
