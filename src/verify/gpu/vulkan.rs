//! Opens a Vulkan device with every shader feature that it has. wgpu alone would enable only what WGSL needs.

use std::ffi::CStr;

use anyhow::{Context, Result};
use ash::{ext, khr, vk};
use spirv::Capability::{self, *};
use spirv::ExecutionModel;
use wgpu::hal::api::Vulkan;

type Pair = (wgpu::Device, wgpu::Queue);

#[rustfmt::skip]
const ALWAYS: &[Capability] = &[
    Matrix, Shader, ImageQuery, DerivativeControl, Sampled1D, Image1D, StorageImageExtendedFormats,
    // These declare a resource that is refused by name if the code uses it.
    SampledBuffer, ImageBuffer, InputAttachment,
];

/// What the driver accepts.
pub struct Support {
    pub capabilities: Vec<Capability>,
    /// The extensions that no capability announces, and that this device has not been opened with.
    pub missing_extensions: Vec<&'static str>,
    pub newest_version: u32,
    subgroup_stages: vk::ShaderStageFlags,
}

impl Support {
    pub fn has_subgroups_in(&self, stage: ExecutionModel) -> bool {
        self.subgroup_stages.contains(match stage {
            ExecutionModel::Vertex => vk::ShaderStageFlags::VERTEX,
            ExecutionModel::Fragment => vk::ShaderStageFlags::FRAGMENT,
            _ => vk::ShaderStageFlags::COMPUTE,
        })
    }
}

/// The harness never enables these.
#[rustfmt::skip]
const NEVER: [&str; 7] = [
    "SPV_KHR_subgroup_uniform_control_flow", "SPV_AMD_gcn_shader", "SPV_AMD_shader_ballot", "SPV_AMD_shader_trinary_minmax",
    "SPV_AMD_shader_explicit_vertex_parameter", "SPV_AMD_shader_early_and_late_fragment_tests", "SPV_KHR_relaxed_extended_instruction",
];

fn missing_extensions(all: &AllFeatures) -> Vec<&'static str> {
    let optional = [
        ("SPV_KHR_maximal_reconvergence", all.reconvergence.shader_maximal_reconvergence),
        ("SPV_KHR_terminate_invocation", all.v13.shader_terminate_invocation),
    ];
    optional.into_iter().filter(|it| it.1 == 0).map(|it| it.0).chain(NEVER).collect()
}

pub fn open(adapter: &wgpu::Adapter, descriptor: &wgpu::DeviceDescriptor) -> Result<(Pair, Support)> {
    // SAFETY: the handles are only read, and the guard outlives their use.
    let hal = unsafe { adapter.as_hal::<Vulkan>() }.context("the adapter is not a Vulkan one")?;
    let api_version = hal.physical_device_capabilities().properties().api_version;
    let newest_version =
        [0x1_0000, 0x1_0300, 0x1_0500, 0x1_0600][vk::api_version_minor(api_version).min(3) as usize];
    if api_version < vk::API_VERSION_1_3 {
        let support = Support {
            capabilities: ALWAYS.to_vec(),
            missing_extensions: missing_extensions(&AllFeatures::default()),
            newest_version,
            subgroup_stages: vk::ShaderStageFlags::empty(),
        };
        return Ok((pollster::block_on(adapter.request_device(descriptor))?, support));
    }
    let (instance, physical) = (hal.shared_instance().raw_instance(), hal.raw_physical_device());
    let mut extensions = hal.required_device_extensions(descriptor.required_features);
    let mut all = AllFeatures::default();
    let mut chain =
        all.chain(|name| hal.physical_device_capabilities().supports_extension(name), &mut extensions);
    let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
    let mut floats = vk::PhysicalDeviceFloatControlsProperties::default();
    let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    // SAFETY: the chain holds only structs that the device's version or extensions define, and asks for
    // just what the device reports. That includes all that wgpu would have enabled for these features.
    let (pair, core) = unsafe {
        let mut properties =
            vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups).push_next(&mut floats);
        instance.get_physical_device_properties2(physical, &mut properties);
        instance.get_physical_device_features2(physical, &mut chain);
        let core = chain.features;
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&names)
            .push_next(&mut chain);
        let raw = instance.create_device(physical, &info, None).context("cannot open the device")?;
        let (features, limits) = (descriptor.required_features, &descriptor.required_limits);
        let opened =
            hal.device_from_raw(raw, None, &extensions, features, limits, &descriptor.memory_hints, 0, 0)?;
        (adapter.create_device_from_hal(opened, descriptor)?, core)
    };
    let [capabilities, _] = capabilities(&core, &all, subgroups.supported_operations, &floats);
    let (missing_extensions, subgroup_stages) = (missing_extensions(&all), subgroups.supported_stages);
    Ok((pair, Support { capabilities, missing_extensions, newest_version, subgroup_stages }))
}

#[derive(Default)]
pub struct AllFeatures<'a> {
    v11: vk::PhysicalDeviceVulkan11Features<'a>,
    v12: vk::PhysicalDeviceVulkan12Features<'a>,
    v13: vk::PhysicalDeviceVulkan13Features<'a>,
    robustness: vk::PhysicalDeviceRobustness2FeaturesEXT<'a>,
    atomic_float: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'a>,
    interlock: vk::PhysicalDeviceFragmentShaderInterlockFeaturesEXT<'a>,
    reconvergence: vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR<'a>,
    quad: vk::PhysicalDeviceShaderQuadControlFeaturesKHR<'a>,
    float_controls: vk::PhysicalDeviceShaderFloatControls2FeaturesKHR<'a>,
    rotate: vk::PhysicalDeviceShaderSubgroupRotateFeaturesKHR<'a>,
}

impl AllFeatures<'_> {
    /// Links the structs that the device knows, and adds their extensions to the list.
    pub fn chain(
        &mut self,
        has_extension: impl Fn(&CStr) -> bool,
        extensions: &mut Vec<&CStr>,
    ) -> vk::PhysicalDeviceFeatures2<'_> {
        let mut chain = vk::PhysicalDeviceFeatures2::default()
            .push_next(&mut self.v11)
            .push_next(&mut self.v12)
            .push_next(&mut self.v13);
        let optional: [(_, &mut dyn vk::ExtendsPhysicalDeviceFeatures2); 7] = [
            (ext::robustness2::NAME, &mut self.robustness),
            (ext::shader_atomic_float::NAME, &mut self.atomic_float),
            (ext::fragment_shader_interlock::NAME, &mut self.interlock),
            (khr::shader_maximal_reconvergence::NAME, &mut self.reconvergence),
            (khr::shader_quad_control::NAME, &mut self.quad),
            (khr::shader_float_controls2::NAME, &mut self.float_controls),
            (khr::shader_subgroup_rotate::NAME, &mut self.rotate),
        ];
        for (name, features) in optional {
            if has_extension(name) {
                extensions.extend((!extensions.contains(&name)).then_some(name));
                chain = chain.push_next(features);
            }
        }
        chain
    }
}

/// Those that the device has, and those that it is known to lack.
#[rustfmt::skip]
pub fn capabilities(
    core: &vk::PhysicalDeviceFeatures,
    all: &AllFeatures,
    subgroups: vk::SubgroupFeatureFlags,
    floats: &vk::PhysicalDeviceFloatControlsProperties,
) -> [Vec<Capability>; 2] {
    use vk::SubgroupFeatureFlags as Subgroup;
    let AllFeatures { v11, v12, v13, .. } = all;
    let has = |operations| u32::from(subgroups.contains(operations));
    let table: &[(vk::Bool32, &[Capability])] = &[
        (1, ALWAYS),
        (1, &[DeviceGroup]),
        (core.geometry_shader, &[Geometry]),
        (core.tessellation_shader, &[Tessellation]),
        (core.shader_float64, &[Float64]),
        (core.shader_int64, &[Int64]),
        (core.shader_int16, &[Int16]),
        (core.shader_clip_distance, &[ClipDistance]),
        (core.shader_cull_distance, &[CullDistance]),
        (core.image_cube_array, &[SampledCubeArray, ImageCubeArray]),
        (core.sample_rate_shading, &[SampleRateShading, InterpolationFunction]),
        (core.shader_image_gather_extended, &[ImageGatherExtended]),
        (core.shader_resource_min_lod, &[MinLod]),
        (core.multi_viewport, &[MultiViewport]),
        (core.shader_storage_image_read_without_format, &[StorageImageReadWithoutFormat]),
        (core.shader_storage_image_write_without_format, &[StorageImageWriteWithoutFormat]),
        (core.shader_sampled_image_array_dynamic_indexing, &[SampledImageArrayDynamicIndexing]),
        (core.shader_storage_image_array_dynamic_indexing, &[StorageImageArrayDynamicIndexing]),
        (core.shader_storage_buffer_array_dynamic_indexing, &[StorageBufferArrayDynamicIndexing]),
        (v11.multiview, &[MultiView]),
        (v11.shader_draw_parameters, &[DrawParameters]),
        (v11.storage_buffer16_bit_access, &[StorageBuffer16BitAccess]),
        (v11.uniform_and_storage_buffer16_bit_access, &[UniformAndStorageBuffer16BitAccess]),
        (v11.storage_push_constant16, &[StoragePushConstant16]),
        (v11.storage_input_output16, &[StorageInputOutput16]),
        (v11.variable_pointers_storage_buffer, &[VariablePointersStorageBuffer]),
        (v11.variable_pointers, &[VariablePointers]),
        (v12.buffer_device_address, &[PhysicalStorageBufferAddresses]),
        (v12.shader_float16, &[Float16]),
        (v12.shader_int8, &[Int8]),
        (v12.storage_buffer8_bit_access, &[StorageBuffer8BitAccess]),
        (v12.uniform_and_storage_buffer8_bit_access, &[UniformAndStorageBuffer8BitAccess]),
        (v12.storage_push_constant8, &[StoragePushConstant8]),
        (v12.shader_buffer_int64_atomics, &[Int64Atomics]),
        (v12.runtime_descriptor_array, &[RuntimeDescriptorArray]),
        (v12.shader_sampled_image_array_non_uniform_indexing, &[ShaderNonUniform, SampledImageArrayNonUniformIndexing]),
        (v12.shader_storage_image_array_non_uniform_indexing, &[StorageImageArrayNonUniformIndexing]),
        (v12.shader_storage_buffer_array_non_uniform_indexing, &[StorageBufferArrayNonUniformIndexing]),
        (v12.vulkan_memory_model, &[VulkanMemoryModel]),
        (v12.vulkan_memory_model_device_scope, &[VulkanMemoryModelDeviceScope]),
        (v12.shader_output_layer & v12.shader_output_viewport_index, &[ShaderLayer, ShaderViewportIndex, ShaderViewportIndexLayerEXT]),
        (v13.shader_demote_to_helper_invocation, &[DemoteToHelperInvocation]),
        (v13.shader_integer_dot_product, &[DotProduct, DotProductInputAll, DotProductInput4x8Bit, DotProductInput4x8BitPacked]),
        (floats.shader_signed_zero_inf_nan_preserve_float32, &[SignedZeroInfNanPreserve]),
        (floats.shader_denorm_preserve_float32, &[DenormPreserve]),
        (floats.shader_denorm_flush_to_zero_float32, &[DenormFlushToZero]),
        (floats.shader_rounding_mode_rte_float32, &[RoundingModeRTE]),
        (floats.shader_rounding_mode_rtz_float32, &[RoundingModeRTZ]),
        (has(Subgroup::BASIC), &[GroupNonUniform]),
        (has(Subgroup::VOTE), &[GroupNonUniformVote]),
        (has(Subgroup::ARITHMETIC), &[GroupNonUniformArithmetic]),
        (has(Subgroup::BALLOT), &[GroupNonUniformBallot]),
        (has(Subgroup::SHUFFLE), &[GroupNonUniformShuffle]),
        (has(Subgroup::SHUFFLE_RELATIVE), &[GroupNonUniformShuffleRelative]),
        (has(Subgroup::CLUSTERED), &[GroupNonUniformClustered]),
        (has(Subgroup::QUAD), &[GroupNonUniformQuad]),
        (all.atomic_float.shader_buffer_float32_atomic_add, &[AtomicFloat32AddEXT]),
        (all.interlock.fragment_shader_pixel_interlock, &[FragmentShaderPixelInterlockEXT]),
        (all.quad.shader_quad_control, &[QuadControlKHR]),
        (all.float_controls.shader_float_controls2, &[FloatControls2]),
        (all.rotate.shader_subgroup_rotate, &[GroupNonUniformRotateKHR]),
    ];
    [true, false].map(|has| table.iter().filter(|row| (row.0 != 0) == has).flat_map(|row| row.1).copied().collect())
}
