//! The entry points, and what only some stages have.

use spirv::Capability::*;
use spirv::ExecutionModel::{self as Stage, *};
use spirv::{BuiltIn, Decoration, ExecutionMode as Mode, MemoryModel, Op, StorageClass};

use super::Writer;
use super::builder::{Numeric, push, text};
use super::places::Purpose;

#[rustfmt::skip]
const STAGES: [Stage; 16] = [
    GLCompute, GLCompute, Fragment, Fragment, Fragment, Vertex, Stage::Geometry, TessellationControl,
    TessellationEvaluation, TaskEXT, MeshEXT, RayGenerationKHR, ClosestHitKHR, AnyHitKHR, MissKHR, CallableKHR,
];

#[rustfmt::skip]
const CAPABILITIES: &[spirv::Capability] = &[
    Shader, spirv::Capability::Geometry, Tessellation, MeshShadingEXT, RayTracingKHR, Int8, Int16, Int64, Float16, Float64,
    StorageBuffer8BitAccess, StorageBuffer16BitAccess, VariablePointers, PhysicalStorageBufferAddresses,
    UntypedPointersKHR, DerivativeControl, DemoteToHelperInvocation, GroupNonUniformArithmetic, GroupNonUniformBallot,
    ShaderNonUniform, SampledImageArrayNonUniformIndexing, DenormFlushToZero, RoundingModeRTZ, SignedZeroInfNanPreserve,
    FloatControls2, GroupNonUniformPartitionedEXT, WorkgroupMemoryExplicitLayoutKHR,
];

/// For the modules that have the Vulkan memory model.
const MATRIX_CAPABILITIES: &[spirv::Capability] =
    &[VulkanMemoryModel, VulkanMemoryModelDeviceScope, CooperativeMatrixKHR];

const EXTENSIONS: [&str; 9] = [
    "SPV_EXT_mesh_shader",
    "SPV_KHR_ray_tracing",
    "SPV_KHR_untyped_pointers",
    "SPV_KHR_maximal_reconvergence",
    "SPV_KHR_float_controls2",
    "SPV_KHR_cooperative_matrix",
    "SPV_KHR_relaxed_extended_instruction",
    "SPV_KHR_workgroup_memory_explicit_layout",
    "SPV_NV_shader_subgroup_partitioned",
];

impl Writer {
    pub fn write(&mut self) {
        self.glsl = self.builder.id();
        (self.has_vulkan_model, self.has_overlaid_blocks) = (self.chance(25), self.chance(25));
        self.choose_notes();
        self.declare_spec_constants();
        (0..if self.is_terse { 0 } else { self.rng.u32(..3) }).for_each(|_| _ = self.function(None));
        let (mut entries, mut modes) = (Vec::new(), Vec::new());
        for name in &["main", "other"][..1 + usize::from(self.chance(20) && !self.is_terse)] {
            let stage = if self.has_materials { Fragment } else { self.pick(&STAGES) };
            let function = self.function(Some(stage));
            let is_of_another = |id: &u32| {
                self.globals.iter().filter(|it| it.1 == id).any(|it| match it.0 {
                    Purpose::Varying(_, own) => *own != stage,
                    Purpose::Overlaid(_) => stage != GLCompute,
                    _ => false,
                })
            };
            let interface = self.interface.iter().copied().filter(|id| !is_of_another(id)).collect();
            push(
                &mut entries,
                Op::EntryPoint,
                &[vec![stage as u32, function], text(name), interface].concat(),
            );
            for (mode, parameters) in self.modes(stage) {
                push(&mut modes, Op::ExecutionMode, &[vec![function, mode as u32], parameters].concat());
            }
        }
        let preamble = &mut self.builder.preamble;
        let more = if self.has_vulkan_model { MATRIX_CAPABILITIES } else { &[] };
        CAPABILITIES.iter().chain(more).for_each(|&it| push(preamble, Op::Capability, &[it as u32]));
        EXTENSIONS.iter().for_each(|it| push(preamble, Op::Extension, &text(it)));
        push(preamble, Op::ExtInstImport, &[vec![self.glsl], text("GLSL.std.450")].concat());
        self.note_imports();
        let model = if self.has_vulkan_model { MemoryModel::Vulkan } else { MemoryModel::GLSL450 };
        let addressing = spirv::AddressingModel::PhysicalStorageBuffer64;
        push(&mut self.builder.preamble, Op::MemoryModel, &[addressing as u32, model as u32]);
        self.builder.preamble.extend(entries.into_iter().chain(modes));
        self.finish_notes();
    }

    fn modes(&mut self, stage: Stage) -> Vec<(Mode, Vec<u32>)> {
        let size = (Mode::LocalSize, vec![self.pick(&[4, 16, 32]), 1, 1]);
        let mut modes = match stage {
            GLCompute | TaskEXT => vec![size],
            MeshEXT => vec![
                size,
                (Mode::OutputPoints, vec![]),
                (Mode::OutputVertices, vec![32]),
                (Mode::OutputPrimitivesEXT, vec![32]),
            ],
            Fragment => vec![(Mode::OriginUpperLeft, vec![])],
            Stage::Geometry => vec![
                (Mode::InputPoints, vec![]),
                (Mode::OutputPoints, vec![]),
                (Mode::OutputVertices, vec![64]),
            ],
            TessellationControl => vec![(Mode::OutputVertices, vec![4])],
            TessellationEvaluation => vec![(Mode::Triangles, vec![])],
            _ => vec![],
        };
        for mode in [Mode::DenormFlushToZero, Mode::RoundingModeRTZ, Mode::SignedZeroInfNanPreserve] {
            if self.chance(8) {
                modes.push((mode, vec![self.pick(&[16, 32, 32])]));
            }
        }
        modes.extend(
            (stage != RayGenerationKHR && self.chance(40)).then_some((Mode::MaximallyReconvergesKHR, vec![])),
        );
        modes
    }

    /// A variable of the current stage's interface, with decorations that are added if it is new.
    pub fn varying(
        &mut self,
        class: StorageClass,
        ty: u32,
        decorations: &[(Decoration, &[u32])],
    ) -> Option<u32> {
        let (stage, count) = (self.scope.stage?, self.interface.len());
        let id = self.global(Purpose::Varying(class, stage), class, |_| (ty, None));
        decorations
            .iter()
            .filter(|_| self.interface.len() > count)
            .for_each(|it| self.builder.decorate(id, it.0, it.1));
        Some(id)
    }

    /// A pointer to a word that differs between lanes.
    pub fn stage_input(&mut self) -> Option<u32> {
        let (uint, built_in) = (self.builder.ty(Numeric::UINT), |it: BuiltIn| [it as u32]);
        let built_in = match self.scope.stage? {
            GLCompute | TaskEXT | MeshEXT => built_in(BuiltIn::LocalInvocationIndex),
            Vertex => built_in(BuiltIn::VertexIndex),
            TessellationControl => built_in(BuiltIn::InvocationId),
            Stage::Geometry | TessellationEvaluation | ClosestHitKHR | AnyHitKHR => {
                built_in(BuiltIn::PrimitiveId)
            }
            Fragment => {
                return self.varying(
                    StorageClass::Input,
                    uint,
                    &[(Decoration::Location, &[0]), (Decoration::Flat, &[])],
                );
            }
            _ => {
                let (triple, zero) = (self.builder.ty(Numeric::UINT.times(3)), self.builder.uint(0));
                let launch = self.varying(
                    StorageClass::Input,
                    triple,
                    &[(Decoration::BuiltIn, &built_in(BuiltIn::LaunchIdKHR))],
                )?;
                let pointer = self.builder.pointer(StorageClass::Input, uint);
                return Some(self.builder.emit(Op::AccessChain, pointer, &[launch, zero]));
            }
        };
        self.varying(StorageClass::Input, uint, &[(Decoration::BuiltIn, &built_in)])
    }

    /// Writes or reads an output or a payload, and may then do what hands it on.
    pub fn stage_effect(&mut self) {
        let (numeric, Some(stage)) = (Numeric::FLOAT.times(4), self.scope.stage) else { return };
        let (ty, location): (_, &[(Decoration, &[u32])]) =
            (self.builder.ty(numeric), &[(Decoration::Location, &[0])]);
        let variable = match stage {
            Vertex | Fragment | Stage::Geometry | TessellationEvaluation => {
                self.varying(StorageClass::Output, ty, location)
            }
            TessellationControl => {
                self.varying(StorageClass::Output, ty, &[location[0], (Decoration::Patch, &[])])
            }
            RayGenerationKHR => self.varying(StorageClass::CallableDataKHR, ty, &[]),
            ClosestHitKHR | AnyHitKHR | MissKHR => self.varying(StorageClass::IncomingRayPayloadKHR, ty, &[]),
            CallableKHR => self.varying(StorageClass::IncomingCallableDataKHR, ty, &[]),
            TaskEXT => self.varying(StorageClass::TaskPayloadWorkgroupEXT, ty, &[]),
            // Shared memory is all blocks or none.
            GLCompute if self.has_overlaid_blocks => None,
            _ => self.varying(StorageClass::Workgroup, ty, &[]),
        };
        let (Some(variable), value) = (variable, self.value(numeric, 2)) else { return };
        self.builder.effect(Op::Store, &[variable, value]);
        let [zero, workgroup, semantics] = [0, 2, 0x108].map(|it| self.builder.uint(it));
        match stage {
            Stage::Geometry => self.builder.effect(Op::EmitVertex, &[]),
            RayGenerationKHR => self.builder.effect(Op::ExecuteCallableKHR, &[zero, variable]),
            Fragment if self.chance(15) => self.builder.effect(Op::DemoteToHelperInvocation, &[]),
            GLCompute | MeshEXT if self.scope.exits.is_none() => {
                self.builder.effect(Op::ControlBarrier, &[workgroup, workgroup, semantics])
            }
            _ => {}
        }
        let again = self.op(Op::Load, numeric, &[variable]);
        self.publish(numeric, again);
    }

    pub fn write_color(&mut self, value: u32) {
        let ty = self.builder.ty(Numeric::FLOAT.times(4));
        let color = self.varying(StorageClass::Output, ty, &[(Decoration::Location, &[0])]);
        color.inspect(|&it| self.builder.effect(Op::Store, &[it, value]));
    }

    pub fn end_stage(&mut self) {
        let stage = self.scope.stage;
        match stage {
            Some(TaskEXT) => {
                let counts = [(); 3].map(|()| self.value(Numeric::UINT, 0));
                self.builder.effect(Op::EmitMeshTasksEXT, &counts);
            }
            Some(AnyHitKHR) if self.chance(50) => self.builder.effect(Op::IgnoreIntersectionKHR, &[]),
            _ => self.builder.effect(Op::Return, &[]),
        }
    }
}
