//! Where divergence starts: inputs, memory and operations on several lanes. Whatever is not known varies.

use spirv::{BuiltIn, Decoration, Dim, ExecutionModel, GroupOperation, Op, StorageClass};

use super::Varies;
use crate::analysis::{Facts, root_of};
use crate::ir::{Collective, Flags, Id, Lanes, Marks, Memory, Module, Traits};
use crate::options::Assumption;

const ALL: Varies = Varies::all();
const NONE: Varies = Varies::empty();
const PER_PRIMITIVE: Varies = Varies::SUBGROUP.union(Varies::GROUP);
const PER_SUBGROUP: Varies = Varies::GROUP.union(Varies::PRIMITIVE);

/// How an instruction's result relates to its operands.
pub enum Transfer {
    /// It varies where any operand does, and in these scopes for this reason.
    Operands(Varies, &'static str),
    /// One lane's value reaches the others, chosen by the operand after it if there is one.
    Broadcast,
    /// The subgroup shares it, and it may differ between subgroups even for equal operands.
    Shared,
}

const PURE: Transfer = Transfer::Operands(NONE, "");

#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub module: &'a Module,
    pub facts: &'a Facts,
    pub assumptions: &'a [Assumption],
    pub stage: ExecutionModel,
}

pub fn is_ray_stage(stage: ExecutionModel) -> bool {
    (ExecutionModel::RayGenerationKHR..=ExecutionModel::CallableKHR).contains(&stage)
}

impl Sources<'_> {
    fn has_workgroups(&self) -> bool {
        use ExecutionModel::*;
        matches!(self.stage, GLCompute | TaskEXT | MeshEXT | TaskNV | MeshNV)
    }

    /// A subgroup may mix draws, unless it lies within a workgroup.
    fn per_draw(&self) -> Varies {
        if self.has_workgroups() || self.assumptions.contains(&Assumption::SingleDraw) {
            NONE
        } else {
            Varies::SUBGROUP
        }
    }

    fn per_primitive_unless(&self, assumption: Assumption) -> Varies {
        if self.assumptions.contains(&assumption) { Varies::GROUP } else { PER_PRIMITIVE }
    }

    fn per_primitive(&self) -> Varies {
        match self.stage {
            ExecutionModel::Fragment => self.per_primitive_unless(Assumption::SinglePrimitive),
            ExecutionModel::TessellationControl => self.per_primitive_unless(Assumption::SinglePatchTcs),
            ExecutionModel::TessellationEvaluation => self.per_primitive_unless(Assumption::SinglePatchTes),
            ExecutionModel::Geometry => PER_PRIMITIVE,
            _ => ALL,
        }
    }

    pub fn transfer(&self, id: Id) -> Transfer {
        let (module, inst) = (self.module, &self.module[id]);
        let effects = inst.effects();
        match inst.op() {
            _ if inst.is(Flags::UNMODELLED) => Transfer::Operands(ALL, "its result is not modelled"),
            Op::Load => self.load(id),
            Op::ArrayLength => Transfer::Operands(self.per_draw(), "a subgroup may mix draws"),
            Op::ImageRead | Op::ImageSparseRead => {
                let image = module.arg(id, 0);
                let variable = if module[image].op() == Op::Load {
                    root_of(module, module.arg(image, 0))
                } else {
                    image
                };
                if module.literals(module[image].ty).first() == Some(&(Dim::DimSubpassData as u32)) {
                    Transfer::Operands(ALL, "an input attachment differs from pixel to pixel")
                } else {
                    self.memory(id, module.is_decorated(variable, Decoration::NonWritable))
                }
            }
            Op::Variable | Op::Undef => PURE,
            Op::ExtInst if effects.lanes != Lanes::None => {
                Transfer::Operands(ALL, "its result is not modelled, or is interpolated")
            }
            _ if effects.lanes > Lanes::Derivative && effects.writes.is_empty() => self.cross_lane(id),
            _ if effects.has(Traits::DELETE) && effects.reads.is_empty() => PURE,
            _ if module.opcode(id).is(Marks::ATOMIC) => {
                Transfer::Operands(ALL, "each invocation gets its own result from an atomic")
            }
            _ => Transfer::Operands(ALL, "its result is not modelled"),
        }
    }

    /// Lanes that read one address agree unless they race. A race is the author's fault, so it
    /// raises no lint, but no pass relies on its absence.
    fn memory(&self, id: Id, is_read_only: bool) -> Transfer {
        match self.facts.effects(self.module, id).has(Traits::DELETE) {
            true if is_read_only => Transfer::Operands(self.per_draw(), "a subgroup may mix draws"),
            true => Transfer::Operands(Varies::SUBGROUP, "other invocations may write this memory"),
            false => Transfer::Operands(ALL, "the memory is volatile or coherent"),
        }
    }

    fn load(&self, id: Id) -> Transfer {
        use StorageClass::*;
        let access = self.facts.access(self.module, self.module.arg(id, 0));
        match self.module.storage_class(access.root) {
            // The builder follows what these hold.
            Some(Function | Private) if !access.is_volatile => PURE,
            Some(Input) if !access.is_volatile => self.input(access.root),
            Some(ShaderRecordBufferKHR) => Transfer::Operands(
                self.per_primitive_unless(Assumption::UniformShaderRecord),
                "rays may hit different shaders",
            ),
            Some(
                UniformConstant
                | PushConstant
                | Uniform
                | StorageBuffer
                | PhysicalStorageBuffer
                | Workgroup
                | TaskPayloadWorkgroupEXT,
            ) => self.memory(id, access.memory == Memory::empty() || access.is_read_only),
            _ => Transfer::Operands(ALL, "each invocation has its own"),
        }
    }

    fn input(&self, variable: Id) -> Transfer {
        let module = self.module;
        let block = module.without_arrays(module.pointee(variable));
        let has = |decoration| {
            let members =
                module.annotations(block).filter(|note| note.parameters_of(decoration).is_some()).count();
            module.is_decorated(variable, decoration) || members > 0 && members == module.args(block).len()
        };
        let is_flat = self.stage == ExecutionModel::Fragment
            && (has(Decoration::Flat) || has(Decoration::PerPrimitiveEXT));
        // These stages see every vertex of their primitive.
        let is_whole_primitive = matches!(
            self.stage,
            ExecutionModel::TessellationControl
                | ExecutionModel::TessellationEvaluation
                | ExecutionModel::Geometry
        );
        match module.built_in(variable) {
            Some(built_in) => {
                Transfer::Operands(self.built_in(built_in), "the built-in differs between invocations")
            }
            None if is_flat || is_whole_primitive => {
                Transfer::Operands(self.per_primitive(), "the input differs between primitives")
            }
            None => Transfer::Operands(ALL, "the input differs between invocations"),
        }
    }

    fn built_in(&self, built_in: BuiltIn) -> Varies {
        use BuiltIn::*;
        match built_in {
            SubgroupSize => NONE,
            WorkgroupId | NumWorkgroups | NumSubgroups | WorkgroupSize | DrawIndex | BaseVertex
            | BaseInstance | DeviceIndex | PatchVertices | LaunchSizeKHR => self.per_draw(),
            SubgroupId => Varies::GROUP,
            PrimitiveId | FrontFacing | Layer | ViewportIndex | TessLevelInner | TessLevelOuter => {
                self.per_primitive()
            }
            InstanceIndex => PER_PRIMITIVE,
            ViewIndex => self.per_primitive_unless(Assumption::UniformViewIndex),
            ShadingRateKHR => self.per_primitive_unless(Assumption::SingleShadingRate) | Varies::PRIMITIVE,
            _ => ALL,
        }
    }

    fn cross_lane(&self, id: Id) -> Transfer {
        use Collective::*;
        use GroupOperation::{ClusteredReduce, InclusiveScan, Reduce};
        let own = Transfer::Operands(ALL, "each lane gets its own result");
        let Some((collective, _)) = self.module.collective(id) else { return own };
        match (collective, self.module.group_operation(id)) {
            (Pick | Vote | Agreement, _) | (Combine { is_idempotent: true }, Some(Reduce)) => {
                Transfer::Broadcast
            }
            (Ballot, _) | (Combine { .. }, Some(Reduce)) => Transfer::Shared,
            (ReadBallot, _) | (CountBallot, Some(Reduce)) => PURE,
            (Combine { is_idempotent: true }, Some(InclusiveScan | ClusteredReduce)) => PURE,
            (QuadVote, _) => Transfer::Operands(ALL - Varies::QUAD, "each quad gets its own result"),
            (Exchange | Own | CountBallot | Combine { .. }, _) => own,
        }
    }
}

impl Transfer {
    pub const SHARED: (Varies, &'static str) = (PER_SUBGROUP, "each subgroup gets its own result");
}
