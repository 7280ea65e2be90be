//! Reflects a module, and adapts it to what wgpu can bind. Both sides get the same treatment.

mod constants;
mod cubes;
mod interface;
mod layout;
mod resources;
mod samplers;
mod undefined;
mod usage;
mod vertex_stage;
mod wrapper;

use anyhow::{Result, bail};
use spirv::{Capability, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};

pub use constants::Specialization;
pub use interface::Varying;
pub use layout::{Block, Field, Role};
pub use resources::{Group, Kind, Resources, SamplerKind};
pub use undefined::Filling;
pub use vertex_stage::VERTEX_COUNT;
pub use wrapper::{CAPTURED_INSTANCES, CAPTURED_VERTICES, ENTRY_NAME, UNWRITTEN_FLOAT, UNWRITTEN_INTEGER};

use super::module::{Entry, Module};
use usage::Usage;

/// One entry point of a module.
pub struct Shader {
    module: Module,
    entry: Entry,
    usage: Usage,
    pub inputs: Vec<Varying>,
    pub outputs: Vec<Varying>,
}

impl Shader {
    pub fn new(module: &Module, entry: &Entry) -> Result<Self> {
        if !matches!(
            entry.stage,
            ExecutionModel::Vertex | ExecutionModel::Fragment | ExecutionModel::GLCompute
        ) {
            bail!("wgpu cannot run the {:?} stage here", entry.stage);
        }
        let mut module = module.clone();
        module.keep_only(entry);
        let [inputs, outputs] =
            [StorageClass::Input, StorageClass::Output].map(|class| interface::find(&module, entry, class));
        Ok(Self {
            usage: Usage::new(&module),
            module,
            entry: entry.clone(),
            inputs: inputs?,
            outputs: outputs?,
        })
    }

    pub fn stage(&self) -> ExecutionModel {
        self.entry.stage
    }

    pub fn capabilities(&self) -> impl Iterator<Item = Capability> {
        self.module.capabilities()
    }

    pub fn writes_depth(&self) -> bool {
        self.module.mode(ExecutionMode::DepthReplacing).is_some()
    }

    pub fn workgroup_size(&self) -> [u32; 3] {
        self.module.workgroup_size(&self.entry).map(|size| size.max(1))
    }

    pub fn specialization(&self, rng: &mut fastrand::Rng) -> Specialization {
        constants::vary(&self.module, &self.entry, &self.usage, rng)
    }

    /// A vertex stage that feeds this fragment shader.
    pub fn vertex_stage(&self) -> Vec<u32> {
        vertex_stage::build(&self.module, &self.inputs)
    }

    /// The module as the device gets it.
    pub fn adapted(
        &self,
        resources: &Resources,
        specialization: &Specialization,
        filling: Filling,
        via_naga: bool,
    ) -> Vec<u32> {
        let mut module = self.module.clone();
        constants::specialize(&mut module, specialization);
        let places: Vec<_> = module
            .variables()
            .filter_map(|variable| Some((variable.id, resources.place(&module, variable.id)?)))
            .collect();
        let is_place = |decoration: &u32| {
            [Decoration::DescriptorSet as u32, Decoration::Binding as u32].contains(decoration)
        };
        module.annotations.retain(|inst| inst.op != Op::Decorate || !is_place(&inst.operands[1]));
        places.into_iter().for_each(|(variable, (group, binding))| module.bind(variable, group, binding));
        resources::mark_read_only(&mut module);
        resources::wrap_indices(&mut module);
        undefined::fill(&mut module, filling, !via_naga);
        samplers::split(&mut module);
        cubes::flatten(&mut module);
        wrapper::wrap(&mut module, &self.entry, &self.outputs);
        module.assemble()
    }
}
