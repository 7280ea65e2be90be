//! Which invocations a run has.

use rustc_hash::FxHashSet;
use spirv::{Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};

use super::code::{Code, Inst, Set};
use super::lanes::is_subgroup_operation;
use super::number::{Kind, Scalar, mix};
use super::variables::Home;
use super::world::Space;

/// Seeds take turns through these.
const SUBGROUP_SIZES: [usize; 6] = [32, 8, 64, 4, 16, 128];
const LANES: usize = 16;
/// Eight quads.
const FRAGMENTS: usize = 32;
const MAX_WORKGROUP: u64 = 4096;

/// What the reachable code of an entry point does.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    pub has_subgroup_operations: bool,
    pub has_atomics: bool,
    pub has_low_precision: bool,
    /// Its lanes hand values to each other through memory.
    pub shares_memory: bool,
    /// Anything outside the shader could notice that it ran.
    pub has_effects: bool,
}

impl Traits {
    pub fn of(codes: &[Code; 2]) -> Self {
        let mut traits = Self::default();
        for code in codes {
            for inst in
                code.reachable_blocks().iter().flat_map(|block| &code.insts[block.sites[1]..=block.sites[2]])
            {
                traits.has_subgroup_operations |= is_subgroup_operation(inst);
                traits.has_atomics |= inst.syntax.name.starts_with("Atomic");
                let Scalar { kind, bits, .. } = inst.result.scalar;
                traits.has_low_precision |= kind == Kind::Float && bits < 32
                    || code.module.decoration(inst.id, None, Decoration::RelaxedPrecision).is_some();
                traits.has_effects |= is_effect(code, inst);
                traits.shares_memory |= inst.op == Op::ControlBarrier;
            }
            traits.has_effects |= code
                .variables
                .iter()
                .any(|it| it.initializer.is_some() && it.class == Some(StorageClass::Output));
            traits.shares_memory |= code.variables.iter().any(|it| it.home == Home::Memory(Space::Output));
        }
        traits
    }
}

fn is_effect(code: &Code, inst: &Inst) -> bool {
    use Op::*;
    let is_seen = |pointer| {
        let class = code.types.class(code.value(pointer).ty);
        class.is_some_and(|it| {
            !matches!(it, StorageClass::Function | StorageClass::Private | StorageClass::Workgroup)
        })
    };
    match inst.op {
        Branch | BranchConditional | Switch | Return | ReturnValue | Unreachable | FunctionCall
        | ControlBarrier | MemoryBarrier | AtomicLoad => false,
        Store | CopyMemory | CopyMemorySized => is_seen(inst.ids[0]),
        ExtInst if code.sets[&inst.ids[0]] == Set::Glsl => {
            inst.literals[0] < 60 && inst.ids.get(2).is_some_and(|&it| is_seen(it))
        }
        _ if inst.syntax.name.starts_with("Atomic") => is_seen(inst.ids[0]),
        _ => super::stand_in::has_effects(inst),
    }
}

#[derive(Clone)]
pub struct Plan {
    pub lanes: usize,
    pub subgroup_size: usize,
    pub workgroup: [u64; 3],
    /// For each lane, its index in the workgroup. Higher ones are in the workgroups that follow.
    pub indices: Vec<u64>,
    /// The lanes on whose input the original has undefined behaviour.
    pub is_absent: Vec<bool>,
    /// The lanes are all of one primitive, patch, view and draw.
    pub has_one_primitive: bool,
    /// The specialization ids that keep their defaults.
    pub fixed_constants: FxHashSet<u32>,
}

impl Plan {
    /// A `narrow` plan has as few lanes as the shader allows, for one that runs long.
    pub fn new(code: &Code, traits: Traits, seed: u64, is_narrow: bool) -> Self {
        let subgroup_size = SUBGROUP_SIZES[(seed % 6) as usize];
        let workgroup = code.module.workgroup_size(code.entry).map(|it| u64::from(it.max(1)));
        let size = workgroup.iter().fold(1u64, |all, &it| all.saturating_mul(it)).clamp(1, MAX_WORKGROUP);
        let has_quads = [ExecutionMode::DerivativeGroupQuadsKHR, ExecutionMode::DerivativeGroupLinearKHR]
            .iter()
            .any(|&it| code.modes(it).next().is_some());
        let in_order = |lanes: usize| (0..lanes as u64).collect::<Vec<_>>();
        let usual = if is_narrow {
            4
        } else if code.entry.stage == ExecutionModel::Fragment {
            FRAGMENTS
        } else {
            LANES
        };
        let indices = match code.entry.stage {
            ExecutionModel::TessellationControl => in_order(
                code.modes(ExecutionMode::OutputVertices).next().map_or(4, |it| it[0].clamp(1, 32) as usize),
            ),
            _ if !has_workgroups(code) => in_order(if traits.has_subgroup_operations && !is_narrow {
                usual.max(subgroup_size)
            } else {
                usual
            }),
            _ if traits.shares_memory => in_order(size as usize),
            _ if traits.has_subgroup_operations || has_quads => {
                in_order((size as usize).min(subgroup_size.max(usual) * 2).min(128))
            }
            _ if size <= usual as u64 => in_order(usual),
            // The first, the last, and one from each stretch between them.
            _ => {
                let stretch = size / usual as u64;
                let inner = (1..usual as u64 - 1).map(|lane| lane * stretch + mix(seed, lane) % stretch);
                std::iter::once(0).chain(inner).chain([size - 1]).collect()
            }
        };
        let lanes = indices.len();
        Self {
            lanes,
            subgroup_size,
            workgroup,
            indices,
            is_absent: vec![false; lanes],
            has_one_primitive: false,
            fixed_constants: FxHashSet::default(),
        }
    }
}

fn has_workgroups(code: &Code) -> bool {
    use ExecutionModel::*;
    matches!(code.entry.stage, GLCompute | TaskEXT | TaskNV | MeshEXT | MeshNV)
}
