//! Has a Vulkan driver compile a module as it is, and asks what came of it.
//!
//! Nothing is run, so this needs none of what wgpu does to make that safe, all of which would change the code.
//! Nothing validates a module fully either: one that breaks the driver takes only this child process with it.

mod device;
mod graphics;
mod layout;
mod owned;
mod render_pass;
mod statistics;

use std::ffi::CString;

use anyhow::{Context, Result, bail, ensure};
use ash::{khr, vk};
use spirv::{Capability, ExecutionModel};

use crate::verify::machine_code::CompiledEntry;
use crate::verify::module::{Entry, Module};
use crate::verify::shader::Shader;
use owned::Owned;

pub struct Compiler {
    pub description: String,
    device: ash::Device,
    executables: khr::pipeline_executable_properties::Device,
    limits: vk::PhysicalDeviceLimits,
    missing_capabilities: Vec<Capability>,
    /// It keeps the Vulkan instance alive.
    _adapter: wgpu::Adapter,
}

impl Compiler {
    pub fn compile(&self, words: &[u32]) -> Result<Vec<CompiledEntry>> {
        let module = Module::parse(words)?;
        let entries = module.entries();
        ensure!(!entries.is_empty(), "it has no entry point");
        entries.iter().map(|entry| self.compile_entry(words, &module, entry)).collect()
    }

    fn compile_entry(&self, words: &[u32], module: &Module, entry: &Entry) -> Result<CompiledEntry> {
        let (stage, stage_name) = match entry.stage {
            ExecutionModel::Vertex => (vk::ShaderStageFlags::VERTEX, "vertex"),
            ExecutionModel::Fragment => (vk::ShaderStageFlags::FRAGMENT, "fragment"),
            ExecutionModel::GLCompute => (vk::ShaderStageFlags::COMPUTE, "compute"),
            other => bail!("the {other:?} stage is not measured"),
        };
        let shader = Shader::new(module, entry, false)?;
        self.require(&shader)?;
        let layout = self.layout(&shader.descriptors()?, stage)?;
        let (code, name) = (self.shader_module(words)?, CString::new(&entry.name[..])?);
        let own = vk::PipelineShaderStageCreateInfo::default().stage(stage).module(code.handle).name(&name);
        let pipeline = match entry.stage {
            ExecutionModel::GLCompute => self.compute_pipeline(own, layout.pipeline.handle)?,
            _ => self.graphics_pipeline(&shader, own, layout.pipeline.handle)?,
        };
        let executables =
            self.statistics(pipeline.handle, stage).context("the driver gives no statistics")?;
        ensure!(!executables.is_empty(), "the driver reports no code for the {stage_name} stage");
        Ok(CompiledEntry { name: entry.name.clone(), stage: stage_name.into(), executables })
    }

    /// A driver need not refuse what it lacks, and its figures would then mean nothing.
    fn require(&self, shader: &Shader) -> Result<()> {
        if let Some(missing) = shader.capabilities().find(|it| self.missing_capabilities.contains(it)) {
            bail!("the adapter lacks the capability {missing:?}");
        }
        let size = shader.workgroup_size();
        let invocations = size.iter().fold(1u32, |all, &it| all.saturating_mul(it));
        let fits = size.iter().zip(self.limits.max_compute_work_group_size).all(|it| *it.0 <= it.1)
            && invocations <= self.limits.max_compute_work_group_invocations;
        ensure!(fits, "a workgroup of {size:?} is beyond the adapter's limits");
        let (bytes, most) = (shader.workgroup_bytes(), self.limits.max_compute_shared_memory_size);
        ensure!(
            bytes <= most.into(),
            "the workgroup needs {bytes} bytes of memory, and the adapter has {most}"
        );
        Ok(())
    }

    fn shader_module(&self, words: &[u32]) -> Result<Owned<'_, vk::ShaderModule>> {
        let info = vk::ShaderModuleCreateInfo::default().code(words);
        // SAFETY: the words outlive the call, and the function is the one that destroys such a handle.
        unsafe {
            let module =
                self.device.create_shader_module(&info, None).context("the driver refuses the module")?;
            Ok(Owned::new(&self.device, module, ash::Device::destroy_shader_module))
        }
    }

    fn compute_pipeline(
        &self,
        stage: vk::PipelineShaderStageCreateInfo,
        layout: vk::PipelineLayout,
    ) -> Result<Owned<'_, vk::Pipeline>> {
        let info = vk::ComputePipelineCreateInfo::default()
            .flags(vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR)
            .stage(stage)
            .layout(layout);
        // SAFETY: the caller keeps the module and the layout alive, and the pipeline is new.
        unsafe {
            let created = self.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            let pipelines = created.map_err(|it| it.1).context("the driver cannot compile it")?;
            Ok(Owned::new(&self.device, pipelines[0], ash::Device::destroy_pipeline))
        }
    }
}

impl Drop for Compiler {
    fn drop(&mut self) {
        // SAFETY: each of the device's objects borrows `self`, so all are gone, and no work was ever submitted.
        unsafe { self.device.destroy_device(None) }
    }
}
