//! Reads a pipeline's statistics through `VK_KHR_pipeline_executable_properties`.

use std::ffi::{CStr, FromBytesUntilNulError};

use anyhow::Result;
use ash::vk;
use serde_json::Value;

use super::Compiler;
use crate::verify::machine_code::Executable;

impl Compiler {
    /// For the programs of one stage, in the driver's order.
    pub(super) fn statistics(
        &self,
        pipeline: vk::Pipeline,
        stage: vk::ShaderStageFlags,
    ) -> Result<Vec<Executable>> {
        let info = vk::PipelineInfoKHR::default().pipeline(pipeline);
        // SAFETY: the pipeline is alive, and the device has the extension's feature on.
        let all = unsafe { self.executables.get_pipeline_executable_properties(&info) }?;
        let mut found = Vec::new();
        for (index, properties) in (0..).zip(all).filter(|it| it.1.stages.contains(stage)) {
            let info = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline).executable_index(index);
            // SAFETY: the pipeline was made to capture statistics, and the index is one of the driver's.
            let statistics = unsafe { self.executables.get_pipeline_executable_statistics(&info) }?;
            found.push(Executable {
                name: text(properties.name_as_c_str()),
                subgroup_size: properties.subgroup_size,
                statistics: statistics.iter().map(|it| (text(it.name_as_c_str()), value(it))).collect(),
            });
        }
        Ok(found)
    }
}

fn text(name: Result<&CStr, FromBytesUntilNulError>) -> String {
    name.unwrap_or_default().to_string_lossy().into_owned()
}

fn value(statistic: &vk::PipelineExecutableStatisticKHR) -> Value {
    use vk::PipelineExecutableStatisticFormatKHR as Format;
    // SAFETY: the format says which member of the union the driver has written.
    unsafe {
        match statistic.format {
            Format::BOOL32 => (statistic.value.b32 != vk::FALSE).into(),
            Format::INT64 => statistic.value.i64.into(),
            Format::UINT64 => statistic.value.u64.into(),
            Format::FLOAT64 => statistic.value.f64.into(),
            _ => Value::Null,
        }
    }
}
