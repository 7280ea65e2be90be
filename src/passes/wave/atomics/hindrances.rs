//! Why an atomic must be left to each lane, or gains nothing from being pooled.

use spirv::{BuiltIn, ExecutionModel, MemorySemantics};

use crate::analysis::{Divergence, Quantity, Varies, root_of};
use crate::ir::{Function, Id, Marks, Module, Nodes, Number, Opcode, Program, View};
use crate::options::Assumption;
use crate::passes::Context;

/// How long a chain of instructions to a condition is followed.
const MAX_DEPTH: usize = 4;

pub fn has_work(module: &Module, function: &Function) -> bool {
    function.body().any_inst(|id| module.opcode(id).row().pooling.is_some())
}

/// What holds for all atomics of a module.
#[derive(Clone, Copy)]
pub struct Setting {
    pub has_helpers: bool,
    hindrance: Option<&'static str>,
}

impl Setting {
    pub fn new(Program { module, functions }: &Program, context: &Context) -> Self {
        use ExecutionModel::*;
        let only = |stages: &[ExecutionModel]| {
            module.demands.stages.iter().all(|&own| stages.iter().any(|&it| it as u32 == own))
        };
        let has_helpers = module.has_stage(Fragment);
        let hindrance = match () {
            _ if !module.header.at_least(1, 3) => Some("subgroup operations need SPIR-V 1.3"),
            _ if context.facts.has_unmodelled_mode => {
                Some("an execution mode may change what lanes do together")
            }
            _ if functions.iter().any(|it| hands_over_by_fence(module, it)) => {
                Some("a memory barrier may tie it to its own lane's accesses")
            }
            _ if only(&[GLCompute, TaskEXT, MeshEXT]) => {
                module.has_lone_invocations().then_some("a workgroup has one lane")
            }
            _ if !only(&[Fragment])
                && !only(&[Vertex, TessellationControl, TessellationEvaluation, Geometry]) =>
            {
                Some("the module traces rays, or mixes kinds of stages")
            }
            _ if !context.options.assumptions.contains(&Assumption::SingleDraw) => {
                Some("a subgroup may mix draws, each with its own buffers; try --assume single-draw")
            }
            _ => None,
        };
        Self { has_helpers, hindrance }
    }

    pub fn hindrance(
        &self,
        module: &Module,
        divergence: &Divergence,
        id: Id,
        is_alone: bool,
    ) -> Option<&'static str> {
        let View::Apply { opcode, ty, operands: &[_, _, semantics, ..] } = module.view(id) else {
            return Some("a decoration ties it down");
        };
        let needs_unsigned = opcode.row().pooling.is_some_and(|it| it.reduction.is(Marks::UNSIGNED));
        let fits = module
            .numeric(ty)
            .is_some_and(|(it, _)| it.width == 32 && (it.number == Number::Unsigned || !needs_unsigned));
        let varies = divergence.varies(Quantity::Operand(id)).contains(Varies::SUBGROUP);
        let reasons = [
            (varies, "its address may differ between lanes"),
            (is_alone, "one lane runs it already"),
            (orders(module, semantics), "it orders other accesses"),
            (!fits, "subgroup operations on its type need a feature of their own"),
        ];
        reasons.iter().find(|it| it.0).map(|it| it.1).or(self.hindrance)
    }
}

/// The kinds of memory mean nothing without an ordering.
fn orders(module: &Module, semantics: Id) -> bool {
    let kinds = MemorySemantics::UNIFORM_MEMORY
        | MemorySemantics::WORKGROUP_MEMORY
        | MemorySemantics::IMAGE_MEMORY
        | MemorySemantics::ATOMIC_COUNTER_MEMORY
        | MemorySemantics::OUTPUT_MEMORY;
    module.scalar_bits(semantics).is_none_or(|bits| bits & !u64::from(kinds.bits()) != 0)
}

/// A fence and a relaxed atomic publish what one lane has written, unless all lanes wait for each other right there.
fn hands_over_by_fence(module: &Module, function: &Function) -> bool {
    let mut found = false;
    function.body().for_each_region(&mut |region| {
        let mut is_pending = false;
        for opcode in region.nodes.code().map(|node| node.inst().map(|id| module.opcode(id))) {
            let is_fence = opcode.is_some_and(|it| it.is(Marks::FENCE));
            found |= is_pending && !is_fence && opcode != Some(Opcode::ControlBarrier);
            is_pending = is_fence;
        }
        found |= is_pending;
    });
    found
}

/// The arm that a condition sends only one lane to, or likely so.
pub fn lone_arm(module: &Module, divergence: &Divergence, condition: Id, depth: usize) -> Option<usize> {
    let inner = |value| (depth < MAX_DEPTH).then(|| lone_arm(module, divergence, value, depth + 1))?;
    let picks_one = |a, b| {
        [(a, b), (b, a)]
            .iter()
            .any(|&(own, other)| names_lane(module, own, 0) && divergence.is_uniform(other))
    };
    match module.view(condition) {
        View::Select { condition, yes, no } if module.scalar_bits(no) == Some(0) => {
            [condition, yes].into_iter().find_map(|it| inner(it).filter(|&arm| arm == 0))
        }
        View::Apply { opcode: Opcode::GroupNonUniformElect, .. } => Some(0),
        View::Apply { opcode: Opcode::LogicalNot, operands: &[value], .. } => inner(value).map(|arm| 1 - arm),
        View::Apply { opcode: Opcode::All, operands: &[value], .. } => inner(value).filter(|&arm| arm == 0),
        View::Apply { opcode: Opcode::LogicalAnd, operands, .. } => {
            operands.iter().find_map(|&it| inner(it).filter(|&arm| arm == 0))
        }
        View::Apply { opcode: Opcode::IEqual, operands: &[a, b], .. } => picks_one(a, b).then_some(0),
        View::Apply { opcode: Opcode::INotEqual, operands: &[a, b], .. } => picks_one(a, b).then_some(1),
        _ => None,
    }
}

fn names_lane(module: &Module, value: Id, depth: usize) -> bool {
    use BuiltIn::*;
    match module.view(value) {
        View::Load { pointer } => matches!(
            module.built_in(root_of(module, pointer)),
            Some(LocalInvocationIndex | LocalInvocationId | GlobalInvocationId | SubgroupLocalInvocationId)
        ),
        View::Extract { composite: inner, .. }
        | View::Shuffle { vectors: [inner, _], .. }
        | View::Apply { opcode: Opcode::Bitcast, operands: &[inner], .. } => {
            depth < MAX_DEPTH && names_lane(module, inner, depth + 1)
        }
        _ => false,
    }
}
