//! A plain pipeline around a vertex or fragment shader: opaque triangles with a depth test, and one sample.

use std::ffi::CString;

use anyhow::{Context, Result, ensure};
use ash::vk;

use super::render_pass::widest_format;
use super::{Compiler, Owned};
use crate::verify::cells::Number;
use crate::verify::shader::{ENTRY_NAME, Shader, Varying};

const ATTRIBUTE_BYTES: u32 = 16;
/// The stride is the same for every shader, since some drivers compile it into the code.
const MAX_ATTRIBUTES: u32 = 32;

impl Compiler {
    pub(super) fn graphics_pipeline(
        &self,
        shader: &Shader,
        own: vk::PipelineShaderStageCreateInfo,
        layout: vk::PipelineLayout,
    ) -> Result<Owned<'_, vk::Pipeline>> {
        ensure!(!shader.has_per_vertex_inputs(), "per-vertex inputs are not supported");
        let (partner_stage, partner_words, targets) = if own.stage == vk::ShaderStageFlags::VERTEX {
            (
                vk::ShaderStageFlags::FRAGMENT,
                shader.fragment_stage(),
                vec![Some(widest_format(Number::Float))],
            )
        } else {
            let targets = formats(&shader.outputs, self.limits.max_color_attachments)?;
            (vk::ShaderStageFlags::VERTEX, shader.vertex_stage(), targets)
        };
        let (partner, name) = (self.shader_module(&partner_words)?, CString::new(ENTRY_NAME)?);
        let stages = [
            own,
            vk::PipelineShaderStageCreateInfo::default()
                .stage(partner_stage)
                .module(partner.handle)
                .name(&name),
        ];
        let render_pass = self.render_pass(&targets, &shader.input_attachments()?)?;

        let attribute = |(location, format): (u32, Option<vk::Format>)| {
            let offset = location * ATTRIBUTE_BYTES;
            Some(vk::VertexInputAttributeDescription { location, binding: 0, format: format?, offset })
        };
        let attributes =
            formats(shader.attributes(), self.limits.max_vertex_input_attributes.min(MAX_ATTRIBUTES))?;
        let attributes: Vec<_> = (0..).zip(attributes).filter_map(attribute).collect();
        let buffers = [vk::VertexInputBindingDescription::default().stride(MAX_ATTRIBUTES * ATTRIBUTE_BYTES)];
        let vertices = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&buffers)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(true)
            .depth_compare_op(vk::CompareOp::LESS);
        let opaque =
            vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA);
        let blends = vec![opaque; targets.len()];
        let blending = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .flags(vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR)
            .stages(&stages)
            .vertex_input_state(&vertices)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .dynamic_state(&dynamic)
            .rasterization_state(&rasterization)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blending)
            .layout(layout)
            .render_pass(render_pass.handle);
        // SAFETY: all that the description names outlives the call, and the pipeline is new.
        unsafe {
            let created = self.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None);
            let pipelines = created.map_err(|it| it.1).context("the driver cannot compile it")?;
            Ok(Owned::new(&self.device, pipelines[0], ash::Device::destroy_pipeline))
        }
    }
}

/// The format at each location, up to the last one that is used.
fn formats(varyings: &[Varying], limit: u32) -> Result<Vec<Option<vk::Format>>> {
    let mut formats = Vec::new();
    for varying in varyings.iter().filter(|it| it.built_in.is_none()) {
        ensure!(
            varying.location < limit,
            "it uses location {}, and can have {limit} locations",
            varying.location
        );
        let location = varying.location as usize;
        formats.resize(formats.len().max(location + 1), None);
        formats[location] = Some(widest_format(varying.scalar.number));
    }
    Ok(formats)
}
