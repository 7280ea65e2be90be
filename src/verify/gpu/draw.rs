//! The pipelines, targets and vertex buffers for vertex and fragment shaders.

use anyhow::Result;
use spirv::ExecutionModel;
use wgpu::TextureFormat;

use super::bindings::target_descriptor;
use super::readback::Watched;
use super::{Gpu, Scene};
use crate::verify::cells::{self, Number, Scalar};
use crate::verify::compare::Layout;
use crate::verify::shader::{ENTRY_NAME, Varying};

const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
/// What a discarded pixel keeps.
const BACKGROUND: f64 = 123.0;
/// A depth that no generated vertex has, and that clamping does not produce.
const BACKGROUND_DEPTH: f32 = 0.987_654;

/// Each location in use, with its kind of number and a bit for each component.
pub fn locations(varyings: &[Varying]) -> Vec<(u32, Number, u32)> {
    let plain: Vec<&Varying> = varyings.iter().filter(|varying| varying.built_in.is_none()).collect();
    let describe = |run: &[&Varying]| {
        (run[0].location, run[0].scalar.number, run.iter().fold(0, |mask, it| mask | 1 << it.component))
    };
    plain.chunk_by(|a, b| a.location == b.location).map(describe).collect()
}

/// Every attribute is four 32-bit numbers, whatever the shader takes of them.
pub fn vertex_scalars(inputs: &[Varying]) -> Vec<Scalar> {
    locations(inputs).into_iter().flat_map(|(_, number, _)| [Scalar { number, bits: 32 }; 4]).collect()
}

fn color_targets(scene: &Scene) -> Vec<Option<wgpu::ColorTargetState>> {
    let mut targets = Vec::new();
    for (location, number, mask) in
        locations(&scene.shader.outputs).into_iter().filter(|_| scene.stage() == ExecutionModel::Fragment)
    {
        use TextureFormat::*;
        let formats = match number {
            Number::Unsigned => [R32Uint, Rg32Uint, Rgba32Uint],
            Number::Signed => [R32Sint, Rg32Sint, Rgba32Sint],
            _ => [R32Float, Rg32Float, Rgba32Float],
        };
        targets.resize(location as usize, None);
        let (format, write_mask) =
            (formats[mask.ilog2().min(2) as usize], wgpu::ColorWrites::from_bits_truncate(mask));
        targets.push(Some(wgpu::ColorTargetState { format, blend: None, write_mask }));
    }
    targets
}

pub fn cleared(view: &wgpu::TextureView, color: wgpu::Color) -> wgpu::RenderPassColorAttachment<'_> {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(color), store: wgpu::StoreOp::Store };
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }
}

impl Gpu {
    pub(super) fn render_pipeline(
        &self,
        scene: &Scene,
        module: &wgpu::ShaderModule,
        feeder: Option<&Vec<u32>>,
    ) -> Result<wgpu::RenderPipeline> {
        let attribute = |(position, (shader_location, number, _)): (u64, _)| {
            let format = match number {
                Number::Unsigned => wgpu::VertexFormat::Uint32x4,
                Number::Signed => wgpu::VertexFormat::Sint32x4,
                _ => wgpu::VertexFormat::Float32x4,
            };
            wgpu::VertexAttribute { format, offset: 16u64 * position, shader_location }
        };
        let attributes: Vec<_> = (0u64..).zip(locations(scene.shader.attributes())).map(attribute).collect();
        let buffer = wgpu::VertexBufferLayout {
            array_stride: attributes.len() as u64 * 16,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &attributes,
        };
        let generated = (scene.stage() == ExecutionModel::Fragment)
            .then(|| self.shader(&feeder.cloned().unwrap_or_else(|| scene.shader.vertex_stage()), [0; 3]))
            .transpose()?;
        let (buffers, targets) = ([Some(buffer)], color_targets(scene));
        let entry_point = Some(ENTRY_NAME);
        Ok(self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&scene.layout),
            vertex: wgpu::VertexState {
                module: generated.as_ref().unwrap_or(module),
                entry_point,
                compilation_options: Default::default(),
                buffers: if attributes.is_empty() { &[] } else { &buffers },
            },
            fragment: generated.is_some().then(|| wgpu::FragmentState {
                module,
                entry_point,
                compilation_options: Default::default(),
                targets: &targets,
            }),
            primitive: Default::default(),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Always),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        }))
    }

    /// Starts a pass on new targets, and adds those of a fragment shader to `watched`.
    pub(super) fn begin_drawing<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        (scene, size): (&Scene, u32),
        timestamps: Option<&wgpu::QuerySet>,
        watched: &mut Vec<Watched>,
    ) -> wgpu::RenderPass<'a> {
        let mut target = |name: String, format, background: f64| {
            let texture = self.device.create_texture(&target_descriptor(format, size));
            let view = texture.create_view(&Default::default());
            if scene.stage() == ExecutionModel::Fragment {
                let texel = cells::channels(format)
                    .iter()
                    .flat_map(|it| (it.encode(background) as u32).to_le_bytes())
                    .collect::<Vec<_>>();
                let mut image = Watched::image(name, texture, texel.repeat((size * size) as usize));
                if let Layout::Image { is_target, .. } = &mut image.layout {
                    *is_target = true;
                }
                watched.push(image);
            }
            view
        };
        let colors = color_targets(scene).into_iter().enumerate();
        let views: Vec<_> = colors
            .map(|(location, state)| {
                Some(target(format!("colour target {location}"), state?.format, BACKGROUND))
            })
            .collect();
        let depth = target("depth".into(), DEPTH_FORMAT, BACKGROUND_DEPTH.into());
        let background = wgpu::Color { r: BACKGROUND, g: BACKGROUND, b: BACKGROUND, a: BACKGROUND };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &views
                .iter()
                .map(|view| Some(cleared(view.as_ref()?, background)))
                .collect::<Vec<_>>(),
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &depth,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(BACKGROUND_DEPTH),
                    store: wgpu::StoreOp::Store,
                }),
                stencil_ops: None,
            }),
            timestamp_writes: timestamps.map(|query_set| wgpu::RenderPassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(0),
                end_of_pass_write_index: Some(1),
            }),
            ..Default::default()
        })
    }
}
