//! The wgpu boundary: opens a device, and runs one shader on it.
#![allow(unsafe_code)]

mod arena;
mod bindings;
mod compiler;
mod draw;
mod known_answer;
mod readback;
mod run;
mod vulkan;

use std::borrow::Cow;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use spirv::Capability;
use wgpu::Features;

pub use compiler::Compiler;
pub use run::{Pipeline, Scene, Workload};

use super::shader::{ENTRY_NAME, Shader};

/// Ends the description of a device that does not get the SPIR-V itself.
pub const THROUGH_NAGA: &str = " through naga";

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Backend {
    Vulkan,
    Metal,
    Dx12,
    Gl,
    Cpu,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct DeviceChoice {
    pub backend: Option<Backend>,
    /// A position in the list of adapters, or part of a name.
    pub adapter: Option<String>,
    pub via_naga: bool,
}

pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pub description: String,
    /// What the driver accepts, if it gets SPIR-V directly. Otherwise naga decides.
    support: Option<vulkan::Support>,
    arena: Option<arena::Arena>,
}

/// Vulkan first, since only it runs the SPIR-V itself, and real GPUs before software.
fn adapters(choice: &DeviceChoice) -> Vec<wgpu::Adapter> {
    let backends = choice.backend.map_or(wgpu::Backends::all(), |backend| match backend {
        Backend::Vulkan => wgpu::Backends::VULKAN,
        Backend::Metal => wgpu::Backends::METAL,
        Backend::Dx12 => wgpu::Backends::DX12,
        Backend::Gl => wgpu::Backends::GL,
        Backend::Cpu => wgpu::Backends::empty(),
    });
    let descriptor = wgpu::InstanceDescriptor {
        backends,
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let mut adapters = pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(backends));
    adapters.sort_by_key(|adapter| {
        let wgpu::AdapterInfo { backend, device_type, .. } = adapter.get_info();
        (
            backend != wgpu::Backend::Vulkan,
            device_type == wgpu::DeviceType::Cpu,
            device_type != wgpu::DeviceType::DiscreteGpu,
        )
    });
    adapters
}

fn choose_adapter(choice: &DeviceChoice) -> Result<wgpu::Adapter> {
    let mut adapters = adapters(choice).into_iter();
    match &choice.adapter {
        None => adapters.next().context("there is no adapter"),
        Some(wanted) => match wanted.parse() {
            Ok(position) => adapters.nth(position),
            Err(_) => {
                adapters.find(|adapter| describe(adapter).to_lowercase().contains(&wanted.to_lowercase()))
            }
        }
        .with_context(|| format!("there is no adapter `{wanted}`; `verify --list-adapters` shows them")),
    }
}

fn describe(adapter: &wgpu::Adapter) -> String {
    let info = adapter.get_info();
    format!("{} ({}, {})", info.name, info.backend, format!("{} {}", info.driver, info.driver_info).trim())
}

pub fn list_adapters(choice: &DeviceChoice) -> Vec<String> {
    adapters(choice).iter().map(describe).collect()
}

fn wanted_features() -> Features {
    Features::PASSTHROUGH_SHADERS
        | Features::IMMEDIATES
        | Features::FLOAT32_FILTERABLE
        | Features::TIMESTAMP_QUERY
        | Features::VERTEX_WRITABLE_STORAGE
        | Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES
        | Features::TEXTURE_FORMAT_16BIT_NORM
        | Features::TEXTURE_BINDING_ARRAY
        | Features::BUFFER_BINDING_ARRAY
        | Features::STORAGE_RESOURCE_BINDING_ARRAY
        | Features::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING
        | Features::STORAGE_TEXTURE_ARRAY_NON_UNIFORM_INDEXING
        | Features::SUBGROUP
        | Features::SUBGROUP_VERTEX
        | Features::SUBGROUP_BARRIER
        | Features::SHADER_F16
        | Features::SHADER_F64
        | Features::SHADER_I16
        | Features::SHADER_INT64
        | Features::SHADER_EARLY_DEPTH_TEST
        | Features::CLIP_DISTANCES
        | Features::PRIMITIVE_INDEX
}

impl Gpu {
    pub fn open(choice: &DeviceChoice) -> Result<Self> {
        let adapter = choose_adapter(choice)?;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wanted_features(),
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let ((device, queue), support) =
            if adapter.get_info().backend == wgpu::Backend::Vulkan && !choice.via_naga {
                let (pair, support) = vulkan::open(&adapter, &descriptor)?;
                (pair, Some(support))
            } else {
                (pollster::block_on(adapter.request_device(&descriptor))?, None)
            };
        let has_addresses = support
            .as_ref()
            .is_some_and(|it| it.capabilities.contains(&Capability::PhysicalStorageBufferAddresses));
        let arena = has_addresses.then(|| arena::Arena::new(&device)).transpose()?;
        let description = describe(&adapter) + if support.is_some() { "" } else { THROUGH_NAGA };
        let gpu = Self { device, queue, description, support, arena };
        gpu.compute_known_answer()
            .with_context(|| format!("{} does not compute a known answer", gpu.description))?;
        Ok(gpu)
    }

    pub fn uses_naga(&self) -> bool {
        self.support.is_none()
    }

    /// A driver need not refuse what it lacks, and may then compute anything.
    pub fn require(&self, shader: &Shader) -> Result<()> {
        let Some(support) = &self.support else { return Ok(()) };
        if let Some(missing) = shader.capabilities().find(|it| !support.capabilities.contains(it)) {
            bail!("the capability {missing:?} is not available through wgpu on this adapter");
        }
        let has_subgroups = shader.capabilities().any(|it| format!("{it:?}").starts_with("GroupNonUniform"));
        ensure!(
            !has_subgroups || support.has_subgroups_in(shader.stage()),
            "the adapter has no subgroup operations in the {:?} stage",
            shader.stage()
        );
        if let Some(missing) =
            shader.extensions().find(|it| support.missing_extensions.contains(&it.as_str()))
        {
            bail!("the extension {missing} is not available through wgpu on this adapter");
        }
        ensure!(
            shader.version() <= support.newest_version,
            "the adapter does not take SPIR-V 1.{}",
            shader.version() >> 8 & 0xff
        );
        let (limits, size) = (self.device.limits(), shader.workgroup_size());
        let most = [
            limits.max_compute_workgroup_size_x,
            limits.max_compute_workgroup_size_y,
            limits.max_compute_workgroup_size_z,
        ];
        let invocations = size.iter().fold(1u32, |all, &it| all.saturating_mul(it));
        let fits = size.iter().zip(most).all(|it| *it.0 <= it.1)
            && invocations <= limits.max_compute_invocations_per_workgroup;
        ensure!(fits, "a workgroup of {size:?} is beyond the adapter's limits");
        let (bytes, most) = (shader.workgroup_bytes(), limits.max_compute_workgroup_storage_size);
        ensure!(
            bytes <= most.into(),
            "the workgroup needs {bytes} bytes of memory, and the adapter has {most}"
        );
        Ok(())
    }

    /// Turns wgpu's complaints about `work` into an error.
    fn checked<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        use wgpu::ErrorFilter::*;
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let result = work();
        let errors: Vec<_> =
            scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        match errors.last() {
            Some(error) if result.is_ok() || !error.to_string().contains("get_compilation_info") => {
                bail!("wgpu refuses it: {}", on_one_line(&error.to_string()))
            }
            _ => result,
        }
    }

    fn shader(&self, words: &[u32], workgroup_size: [u32; 3]) -> Result<wgpu::ShaderModule> {
        if self.uses_naga() {
            let options = naga::front::spv::Options {
                adjust_coordinate_space: false,
                strict_capabilities: false,
                ..Default::default()
            };
            let module = naga::front::spv::Frontend::new(words.iter().copied(), &options).parse();
            let module = module.map_err(|error| anyhow!("naga cannot read it: {error}"))?;
            // wgpu would not say what is wrong.
            let mut validator = naga::valid::Validator::new(
                naga::valid::ValidationFlags::all(),
                naga::valid::Capabilities::all(),
            );
            validator
                .validate(&module)
                .map_err(|error| anyhow::Error::new(error.into_inner()).context("naga refuses it"))?;
            let source = wgpu::ShaderSource::Naga(Cow::Owned(module));
            let module =
                self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
            // wgpu's own error only points to these messages.
            let messages = pollster::block_on(module.get_compilation_info()).messages;
            return match messages.iter().find(|it| it.message_type == wgpu::CompilationMessageType::Error) {
                Some(error) => {
                    Err(anyhow!("naga refuses it on this adapter: {}", on_one_line(&error.message)))
                }
                None => Ok(module),
            };
        }
        let entry = wgpu::PassthroughShaderEntryPoint {
            name: ENTRY_NAME.into(),
            workgroup_size: workgroup_size.into(),
        };
        let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
            entry_points: vec![entry].into(),
            spirv: Some(words.into()),
            ..Default::default()
        };
        // SAFETY: nothing checks the module. One that breaks the driver takes only this child process with it.
        Ok(unsafe { self.device.create_shader_module_passthrough(descriptor) })
    }
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
