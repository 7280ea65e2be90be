//! The pipeline layout for a shader's descriptors.

use anyhow::{Context, Result, ensure};
use ash::vk;

use super::{Compiler, Owned};
use crate::verify::shader::Descriptor;

pub struct Layout<'a> {
    pub pipeline: Owned<'a, vk::PipelineLayout>,
    /// A driver may read these for as long as it compiles with the layout.
    _sets: Vec<Owned<'a, vk::DescriptorSetLayout>>,
}

impl Compiler {
    /// It has as many push constants as the device allows, which serves any block.
    pub(super) fn layout(
        &self,
        descriptors: &[Descriptor],
        stage: vk::ShaderStageFlags,
    ) -> Result<Layout<'_>> {
        let count = descriptors.iter().map(|it| it.set.saturating_add(1)).max().unwrap_or(0);
        let most = self.limits.max_bound_descriptor_sets;
        ensure!(count <= most, "it needs {count} descriptor sets, and the adapter has {most}");
        let sets =
            (0..count).map(|set| self.set_layout(descriptors, set, stage)).collect::<Result<Vec<_>>>()?;
        let handles: Vec<_> = sets.iter().map(|it| it.handle).collect();
        let ranges = [vk::PushConstantRange {
            stage_flags: stage,
            offset: 0,
            size: self.limits.max_push_constants_size,
        }];
        let info =
            vk::PipelineLayoutCreateInfo::default().set_layouts(&handles).push_constant_ranges(&ranges);
        // SAFETY: the sets are alive and no more than the device allows, and the layout is new.
        let pipeline = unsafe {
            let layout =
                self.device.create_pipeline_layout(&info, None).context("the driver refuses its layout")?;
            Owned::new(&self.device, layout, ash::Device::destroy_pipeline_layout)
        };
        Ok(Layout { pipeline, _sets: sets })
    }

    fn set_layout(
        &self,
        descriptors: &[Descriptor],
        set: u32,
        stage: vk::ShaderStageFlags,
    ) -> Result<Owned<'_, vk::DescriptorSetLayout>> {
        let binding = |it: &Descriptor| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(it.binding)
                .descriptor_type(it.kind)
                .descriptor_count(it.count)
                .stage_flags(stage)
        };
        let bindings: Vec<_> = descriptors.iter().filter(|it| it.set == set).map(binding).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let mut support = vk::DescriptorSetLayoutSupport::default();
        // SAFETY: each binding occurs once, the driver is asked first whether it takes them, and the layout is new.
        unsafe {
            self.device.get_descriptor_set_layout_support(&info, &mut support);
            ensure!(support.supported == vk::TRUE, "descriptor set {set} is beyond the adapter's limits");
            let layout = self.device.create_descriptor_set_layout(&info, None);
            let layout = layout.with_context(|| format!("the driver refuses descriptor set {set}"))?;
            Ok(Owned::new(&self.device, layout, ash::Device::destroy_descriptor_set_layout))
        }
    }
}
