//! A render pass with the attachments that a shader writes and reads, and a depth buffer.

use anyhow::{Context, Result, ensure};
use ash::vk;

use super::{Compiler, Owned};
use crate::verify::cells::Number;
use crate::verify::shader::InputAttachment;

/// Some drivers set no limit, and a module's index must not decide how much memory we take.
const MAX_INPUT_ATTACHMENTS: u32 = 256;

/// With four channels of 32 bits, a driver can drop no component and need convert none.
pub fn widest_format(number: Number) -> vk::Format {
    match number {
        Number::Unsigned => vk::Format::R32G32B32A32_UINT,
        Number::Signed => vk::Format::R32G32B32A32_SINT,
        _ => vk::Format::R32G32B32A32_SFLOAT,
    }
}

impl Compiler {
    /// `targets` has the format at each location that is written.
    pub(super) fn render_pass(
        &self,
        targets: &[Option<vk::Format>],
        inputs: &[InputAttachment],
    ) -> Result<Owned<'_, vk::RenderPass>> {
        let input_count = inputs.iter().map(|it| it.indices.end).max().unwrap_or(0);
        let most = self.limits.max_per_stage_descriptor_input_attachments.min(MAX_INPUT_ATTACHMENTS);
        ensure!(input_count <= most, "it needs {input_count} input attachments, and can have {most}");

        let mut attachments = Vec::new();
        let mut attach = |format, is_multisampled, layout| {
            let samples =
                if is_multisampled { vk::SampleCountFlags::TYPE_4 } else { vk::SampleCountFlags::TYPE_1 };
            let (initial_layout, final_layout) = (layout, layout);
            attachments.push(vk::AttachmentDescription {
                format,
                samples,
                initial_layout,
                final_layout,
                ..Default::default()
            });
            vk::AttachmentReference { attachment: attachments.len() as u32 - 1, layout }
        };
        let unused = vk::AttachmentReference::default().attachment(vk::ATTACHMENT_UNUSED);
        let written: Vec<_> = targets
            .iter()
            .map(|it| {
                it.map_or(unused, |format| attach(format, false, vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL))
            })
            .collect();
        let read: Vec<_> = (0..input_count)
            .map(|index| match inputs.iter().find(|it| it.indices.contains(&index)) {
                Some(it) => attach(
                    widest_format(it.number),
                    it.is_multisampled,
                    vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL,
                ),
                None => unused,
            })
            .collect();
        let depth = attach(vk::Format::D32_SFLOAT, false, vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
        let subpasses = [vk::SubpassDescription::default()
            .color_attachments(&written)
            .input_attachments(&read)
            .depth_stencil_attachment(&depth)];
        let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
        // SAFETY: each reference is to an attachment of its own or to none, and the render pass is new.
        unsafe {
            let pass =
                self.device.create_render_pass(&info, None).context("the driver refuses its attachments")?;
            Ok(Owned::new(&self.device, pass, ash::Device::destroy_render_pass))
        }
    }
}
