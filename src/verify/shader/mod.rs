//! Reflects a module, and adapts it to what wgpu can bind. Both sides get the same treatment.

mod constants;
mod cubes;
mod descriptors;
mod fragment_stage;
mod interface;
mod layout;
mod lower;
mod pointees;
mod resources;
mod samplers;
mod shadows;
mod undefined;
mod usage;
mod vertex_stage;
mod wrapper;

use anyhow::{Result, bail};
use spirv::{BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};

pub use constants::Specialization;
pub use descriptors::{Descriptor, InputAttachment};
pub use interface::Varying;
pub use layout::{Block, Field, Role};
pub use pointees::{ARENA_BYTES, Pointee};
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
    via_naga: bool,
    pub inputs: Vec<Varying>,
    pub outputs: Vec<Varying>,
    /// The vertex shader of a fragment shader's pipeline.
    pub feeder: Option<Box<Self>>,
}

impl Shader {
    pub fn new(module: &Module, entry: &Entry, via_naga: bool) -> Result<Self> {
        if !matches!(
            entry.stage,
            ExecutionModel::Vertex | ExecutionModel::Fragment | ExecutionModel::GLCompute
        ) {
            bail!("wgpu cannot run the {:?} stage here", entry.stage);
        }
        let mut module = module.clone();
        module.keep_only(entry);
        let entry = &mut entry.clone();
        if via_naga {
            shadows::cast(&mut module, entry)?;
            lower::lower_interface(&mut module, entry);
        }
        let [inputs, outputs] =
            [StorageClass::Input, StorageClass::Output].map(|class| interface::find(&module, entry, class));
        let mut outputs = outputs?;
        // Every `gl_PerVertex` declares a point size, which DX12 lacks.
        outputs.retain(|it| !via_naga || it.built_in != Some(BuiltIn::PointSize));
        Ok(Self {
            via_naga,
            usage: Usage::new(&module),
            module,
            entry: entry.clone(),
            inputs: inputs?,
            outputs,
            feeder: None,
        })
    }

    /// For a stage whose varyings only the next one may judge.
    pub fn without_varyings(mut self) -> Self {
        self.outputs.retain(|it| it.built_in.is_some());
        self
    }

    pub fn fed_by(self, vertex: Self) -> Self {
        Self { feeder: Some(Box::new(vertex)), ..self }
    }

    /// Itself, and then its feeder.
    pub fn stages(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.feeder.as_deref())
    }

    /// What the vertex buffer must hold.
    pub fn attributes(&self) -> &[Varying] {
        self.stages().find(|it| it.stage() == ExecutionModel::Vertex).map_or(&[], |it| &it.inputs)
    }

    pub fn stage(&self) -> ExecutionModel {
        self.entry.stage
    }

    pub fn capabilities(&self) -> impl Iterator<Item = Capability> {
        self.module.capabilities()
    }

    pub fn extensions(&self) -> impl Iterator<Item = String> {
        self.module
            .preamble
            .iter()
            .filter(|inst| inst.op == Op::Extension)
            .map(|inst| crate::binary::string(&inst.operands))
    }

    pub fn version(&self) -> u32 {
        self.module.header.version
    }

    /// The least room that the workgroup's variables need.
    pub fn workgroup_bytes(&self) -> u64 {
        fn bytes(module: &Module, ty: u32) -> u64 {
            match module.members(ty).as_deref() {
                Some(members) if module.get(ty).op == Op::TypeStruct => {
                    members.iter().map(|&it| bytes(module, it)).sum()
                }
                Some(all @ [first, ..]) => all.len() as u64 * bytes(module, *first),
                _ => module.scalar(ty).map_or(4, |it| u64::from(it.bits) / 8),
            }
        }
        let is_used =
            |id| self.module.class(id) == Some(StorageClass::Workgroup) && self.usage.is_mentioned(id);
        self.module
            .variables()
            .filter(|it| is_used(it.id))
            .map(|it| bytes(&self.module, self.module.pointee(it.id)))
            .sum()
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

    /// A fragment stage that uses all that this vertex shader passes on.
    pub fn fragment_stage(&self) -> Vec<u32> {
        fragment_stage::build(&self.module, &self.outputs)
    }

    /// Whether this fragment shader reads an input at each corner of its triangle.
    pub fn has_per_vertex_inputs(&self) -> bool {
        self.inputs
            .iter()
            .any(|it| self.module.decoration(it.variable, None, Decoration::PerVertexKHR).is_some())
    }

    /// Each of [`Self::stages`] as the device gets it.
    pub fn adapted(
        &self,
        resources: &Resources,
        specialization: &Specialization,
        filling: Filling,
    ) -> Vec<Vec<u32>> {
        let (mut module, is_demoted) = self.prepared(resources, specialization, filling);
        wrapper::wrap(&mut module, &self.entry, &self.outputs, is_demoted);
        let feeder = self.feeder.iter().map(|vertex| {
            let (mut module, _) = vertex.prepared(resources, specialization, filling);
            wrapper::wrap_feeder(&mut module, &vertex.entry, &vertex.outputs, filling);
            module.assemble()
        });
        std::iter::once(module.assemble()).chain(feeder).collect()
    }

    /// Also returns the variable that says whether to discard, if there is one.
    fn prepared(
        &self,
        resources: &Resources,
        specialization: &Specialization,
        filling: Filling,
    ) -> (Module, Option<u32>) {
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
        undefined::fill(&mut module, filling, !self.via_naga);
        let is_demoted =
            self.via_naga.then(|| (lower::freeze(&mut module), lower::lower(&mut module)).1).flatten();
        samplers::split(&mut module);
        cubes::flatten(&mut module);
        (module, is_demoted)
    }
}
