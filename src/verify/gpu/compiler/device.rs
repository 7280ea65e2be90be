//! Opens a device with its shader features, and without the bounds checks that would add code.

use std::ffi::CStr;

use anyhow::{Context, Result, ensure};
use ash::{ext, khr, vk};
use spirv::Capability::{self, *};
use wgpu::hal::api::Vulkan;

use super::Compiler;
use crate::verify::gpu::vulkan::{AllFeatures, capabilities};
use crate::verify::gpu::{DeviceChoice, choose_adapter, describe};

/// Features that can be compiled, though `verify` cannot run them.
#[derive(Default)]
struct CompiledOnly<'a> {
    acceleration: vk::PhysicalDeviceAccelerationStructureFeaturesKHR<'a>,
    ray_query: vk::PhysicalDeviceRayQueryFeaturesKHR<'a>,
    barycentric: vk::PhysicalDeviceFragmentShaderBarycentricFeaturesKHR<'a>,
    shading_rate: vk::PhysicalDeviceFragmentShadingRateFeaturesKHR<'a>,
    image_atomics: vk::PhysicalDeviceShaderImageAtomicInt64FeaturesEXT<'a>,
    clock: vk::PhysicalDeviceShaderClockFeaturesKHR<'a>,
    matrices: vk::PhysicalDeviceCooperativeMatrixFeaturesKHR<'a>,
}

/// Some features, the extensions that they need, and the capability that they give.
type Optional<'a> = (&'a mut dyn vk::ExtendsPhysicalDeviceFeatures2, &'static [&'static CStr], Capability);

impl CompiledOnly<'_> {
    fn list(&mut self) -> [Optional<'_>; 7] {
        const RAYS: &[&CStr] =
            &[khr::ray_query::NAME, khr::acceleration_structure::NAME, khr::deferred_host_operations::NAME];
        [
            (&mut self.acceleration, RAYS, RayQueryKHR),
            (&mut self.ray_query, RAYS, RayQueryKHR),
            (&mut self.barycentric, &[khr::fragment_shader_barycentric::NAME], FragmentBarycentricKHR),
            (&mut self.shading_rate, &[khr::fragment_shading_rate::NAME], FragmentShadingRateKHR),
            (&mut self.image_atomics, &[ext::shader_image_atomic_int64::NAME], Int64ImageEXT),
            (&mut self.clock, &[khr::shader_clock::NAME], ShaderClockKHR),
            (&mut self.matrices, &[khr::cooperative_matrix::NAME], CooperativeMatrixKHR),
        ]
    }
}

impl Compiler {
    /// wgpu finds the adapter, so that it has the same number and name as in `verify`.
    pub fn open(choice: &DeviceChoice) -> Result<Self> {
        let adapter = choose_adapter(choice).context("cannot choose a Vulkan adapter")?;
        let description = describe(&adapter);
        // SAFETY: the handles are only read, and the result keeps a clone of the adapter that owns them.
        let hal = unsafe { adapter.as_hal::<Vulkan>() }.context("the adapter is not a Vulkan one")?;
        let (instance, physical) = (hal.shared_instance().raw_instance(), hal.raw_physical_device());
        let has_extension = |name: &CStr| hal.physical_device_capabilities().supports_extension(name);
        let vk::PhysicalDeviceProperties { api_version, limits, .. } =
            hal.physical_device_capabilities().properties();
        ensure!(
            has_extension(khr::pipeline_executable_properties::NAME),
            "{description} gives no statistics: it lacks VK_KHR_pipeline_executable_properties"
        );
        ensure!(api_version >= vk::API_VERSION_1_3, "{description} lacks Vulkan 1.3, which --device needs");

        let (mut all, mut compiled_only) = (AllFeatures::default(), CompiledOnly::default());
        let mut statistics = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default();
        let (mut extensions, mut missing_capabilities) =
            (vec![khr::pipeline_executable_properties::NAME], Vec::new());
        let mut chain = all.chain(has_extension, &mut extensions).push_next(&mut statistics);
        for (features, needed, capability) in compiled_only.list() {
            if needed.iter().copied().all(has_extension) {
                extensions.extend(needed);
                chain = chain.push_next(features);
            } else {
                missing_capabilities.push(capability);
            }
        }
        extensions.sort_unstable();
        extensions.dedup();
        let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        let mut floats = vk::PhysicalDeviceFloatControlsProperties::default();
        // SAFETY: the chain holds only structs that the device's version or extensions define, and asks for
        // no more than the device reports.
        let (device, core) = unsafe {
            let mut properties =
                vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups).push_next(&mut floats);
            instance.get_physical_device_properties2(physical, &mut properties);
            instance.get_physical_device_features2(physical, &mut chain);
            turn_off_robustness(&mut chain);
            let core = chain.features;
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&names)
                .push_next(&mut chain);
            (
                instance
                    .create_device(physical, &info, None)
                    .with_context(|| format!("cannot open {description}"))?,
                core,
            )
        };
        let [_, missing] = capabilities(&core, &all, subgroups.supported_operations, &floats);
        missing_capabilities.extend(missing);
        let executables = khr::pipeline_executable_properties::Device::new(instance, &device);
        Ok(Self { description, device, executables, limits, missing_capabilities, _adapter: adapter.clone() })
    }
}

/// # Safety
///
/// Each struct in the chain must be alive, and be of the type that it names.
unsafe fn turn_off_robustness(chain: &mut vk::PhysicalDeviceFeatures2) {
    chain.features.robust_buffer_access = vk::FALSE;
    let mut next = chain.p_next.cast::<vk::BaseOutStructure>();
    while !next.is_null() {
        // SAFETY: the caller vouches for the types, and the chain borrows each struct exclusively.
        unsafe {
            match (*next).s_type {
                vk::StructureType::PHYSICAL_DEVICE_VULKAN_1_3_FEATURES => {
                    (*next.cast::<vk::PhysicalDeviceVulkan13Features>()).robust_image_access = vk::FALSE;
                }
                vk::StructureType::PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT => {
                    let p_next = (*next).p_next.cast();
                    *next.cast() = vk::PhysicalDeviceRobustness2FeaturesEXT { p_next, ..Default::default() };
                }
                _ => {}
            }
            next = (*next).p_next;
        }
    }
}
