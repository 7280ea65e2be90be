//! The effects of one instruction: its row of the opcode table, refined by its operands.

use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, ExecutionModel, Op, StorageClass};

use super::alias::{Access, Aliasing};
use crate::ir::known::{Mode, PLAIN_IMAGE_OPERANDS, allows_rearranging};
use crate::ir::{
    Construct, Effects, Flags, Function, Id, Kind, Lanes, Marks, Memory, Module, Node, Precision, Region,
    Shape, Traits,
};

/// What is known about a whole module. A mode of any entry point counts for all its functions.
pub struct Facts {
    aliasing: Aliasing,
    summaries: FxHashMap<Id, Effects>,
    /// Quad operations force helper lanes to exist, and in this mode subgroup operations see them.
    keeps_quad_operations: bool,
    gathers_use_derivatives: bool,
    /// An image may be a tile of an attachment, which changes without an instruction that writes it.
    reads_tiles: bool,
    /// A mode may change what lanes do together, so nothing that involves other lanes is touched.
    pub has_unmodelled_mode: bool,
    pub has_helper_lanes: bool,
    pub rounds_toward_zero: bool,
    pub flushes_denormals: bool,
    /// The module says itself which float rewrites it allows.
    pub controls_floats: bool,
}

impl Facts {
    pub fn new(module: &Module) -> Self {
        let has_unmodelled_mode = module.has_mode(Mode::Unmodelled);
        let may_have = |mode| has_unmodelled_mode || module.has_mode(mode);
        Self {
            has_unmodelled_mode,
            reads_tiles: module.has_capability(Capability::TileShadingQCOM),
            aliasing: Aliasing::new(module),
            summaries: FxHashMap::default(),
            keeps_quad_operations: module.has_mode(Mode::ReconvergesMaximally),
            gathers_use_derivatives: module.has_capability(Capability::ImageGatherBiasLodAMD),
            has_helper_lanes: module.has_stage(ExecutionModel::Fragment),
            rounds_toward_zero: may_have(Mode::RoundsTowardZero),
            flushes_denormals: may_have(Mode::FlushesDenormals),
            controls_floats: may_have(Mode::ControlsFloats),
        }
    }

    #[inline]
    pub fn access(&self, module: &Module, pointer: Id) -> Access {
        self.aliasing.access(module, pointer)
    }

    pub fn may_overlap(&self, module: &Module, a: Id, b: Id) -> bool {
        self.aliasing.may_overlap(module, a, b)
    }

    #[inline(always)]
    pub fn effects(&self, module: &Module, id: Id) -> Effects {
        let (inst, row) = (&module[id], module[id].effects());
        let is_as_tabled = inst.is_access_chain() || row.has(Traits::SPECULATE) && module.is_plain(id);
        if is_as_tabled && !inst.is(Flags::PINNED) { row } else { self.refine(module, id, row) }
    }

    /// Cheaper than [`Self::effects`], for loads above all.
    #[inline]
    pub fn writes(&self, module: &Module, id: Id) -> Memory {
        if module[id].effects().writes.is_empty() && !module[id].is(Flags::UNMODELLED) {
            Memory::empty()
        } else {
            self.effects(module, id).writes
        }
    }

    fn refine(&self, module: &Module, id: Id, mut effects: Effects) -> Effects {
        let inst = &module[id];
        match inst.op() {
            _ if inst.is(Flags::UNMODELLED) => return Effects::WORST,
            Op::Load | Op::Store => effects = self.memory_effects(module, id, effects),
            Op::FunctionCall => effects = self.call_effects(module, id),
            _ if module.opcode(id).is(Marks::IMAGE_OPERANDS) && self.reads_volatile_texel(module, id) => {
                effects.traits = Traits::empty()
            }
            Op::ImageGather | Op::ImageSparseGather if self.gathers_use_derivatives => {
                effects = Effects {
                    traits: Traits::DELETE | Traits::UNOBSERVED,
                    lanes: Lanes::Derivative,
                    ..effects
                };
            }
            _ => {}
        }
        if inst.is(Flags::PINNED) || self.has_unmodelled_mode && effects.lanes != Lanes::None {
            effects.traits &= Traits::CHANGES_LANES;
        } else if self.keeps_quad_operations && matches!(effects.lanes, Lanes::Derivative | Lanes::Quad) {
            effects.traits &= Traits::CHANGES_LANES | Traits::UNOBSERVED;
        } else if inst.ty.is_some() && !module.is_plain(id) && !can_be_rebuilt(module, id) {
            // Such a value cannot pass through a phi, so its uses must stay where they are.
            effects.traits -= Traits::MERGE | Traits::SPECULATE | Traits::COMPONENTWISE;
        }
        effects
    }

    #[inline]
    fn memory_effects(&self, module: &Module, id: Id, row: Effects) -> Effects {
        let access = self.access(module, module.arg(id, 0));
        let is_ordinary = !access.is_volatile && module.has_only_hints(id);
        let traits = if is_ordinary { row.traits } else { Traits::empty() };
        let (reads, writes) = match module[id].op() {
            Op::Load => (access.memory, Memory::empty()),
            // The module breaks its own promise that this is read-only.
            _ if access.memory.is_empty() => (Memory::empty(), Memory::SHARED),
            _ => (Memory::empty(), access.memory),
        };
        Effects { traits, reads, writes, lanes: Lanes::None }
    }

    fn reads_volatile_texel(&self, module: &Module, id: Id) -> bool {
        module.literals(id).first().is_some_and(|mask| mask & !PLAIN_IMAGE_OPERANDS.bits() != 0)
            || self.reads_tiles
            || matches!(module[id].op(), Op::ImageRead | Op::ImageSparseRead)
                && self.aliasing.is_volatile_image(module, module.resolve(module.arg(id, 0)))
    }

    fn call_effects(&self, module: &Module, call: Id) -> Effects {
        let Some(&summary) = self.summaries.get(&module.arg(call, 0)) else { return Effects::WORST };
        let pointers = module.args(call)[1..]
            .iter()
            .filter(|&&arg| module.storage_class(arg) == Some(StorageClass::Function));
        let passed = pointers.fold(Memory::empty(), |memory, &arg| memory | self.access(module, arg).memory);
        let seen_by_caller = |memory: Memory| {
            if memory.contains(Memory::PARAMETER) {
                memory.difference(Memory::PARAMETER) | passed
            } else {
                memory
            }
        };
        Effects { reads: seen_by_caller(summary.reads), writes: seen_by_caller(summary.writes), ..summary }
    }

    /// Records what a call to the function does. Until then, a call may do anything.
    pub fn summarize(&mut self, module: &Module, function: &Function) {
        if module[function.id].is(Flags::UNMODELLED) {
            return;
        }
        let mut summary = Effects::GUARDED;
        function.body().for_each_inst(&mut |id| {
            let effects = self.effects(module, id);
            let is_internal = module[id].op() == Op::Variable && !module[id].is(Flags::UNMODELLED)
                || effects.has(Traits::ONLY_WRITES) && Memory::FUNCTION.contains(effects.writes);
            if !is_internal {
                summary = summary.and(effects);
            }
        });
        summary.reads -= Memory::FUNCTION;
        summary.writes -= Memory::FUNCTION;
        self.summaries.insert(function.id, summary);
    }

    pub fn summary(&self, function: Id) -> Effects {
        self.summaries.get(&function).copied().unwrap_or(Effects::WORST)
    }

    /// Records what the loop and each loop inside it may write, by head, and returns the former.
    pub fn loop_writes(
        &self,
        module: &Module,
        construct: &Construct,
        known: &mut FxHashMap<Id, Memory>,
    ) -> Memory {
        if let Some(&writes) = known.get(&construct.head) {
            return writes;
        }
        let nodes = construct.regions.iter().flat_map(|region: &Region| &region.nodes);
        let writes = nodes.fold(Memory::empty(), |writes, node| match node {
            Node::Inst(id) => writes | self.writes(module, *id),
            Node::Debug(_) => writes,
            Node::Construct(inner) => writes | self.loop_writes(module, inner, known),
        });
        if construct.kind == Kind::Loop {
            known.insert(construct.head, writes);
        }
        writes
    }

    /// Which float results may be folded. How the input was written must not decide how a precise or
    /// invariant one is rounded.
    pub fn precision(&self, module: &Module, id: Id) -> Precision {
        let is_precise_by_mode = if module[id].is(Flags::FAST_MATH_MODE) {
            !module.decoration_value(id, Decoration::FPFastMathMode).is_some_and(allows_rearranging)
        } else {
            module.numeric_of(id).is_some_and(|(scalar, _)| module.demands.precise_widths & scalar.width != 0)
        };
        let is_strict = is_precise_by_mode
            || module[id].is(Flags::NO_CONTRACTION | Flags::INVARIANT)
            || self.rounds_toward_zero;
        if is_strict { Precision::Exact } else { Precision::Rounded }
    }

    /// Whether the instruction may run on paths where it did not, with whatever operands it gets there.
    pub fn may_speculate(&self, module: &Module, id: Id) -> bool {
        let effects = self.effects(module, id);
        if !effects.has(Traits::MERGE) || module[id].is(Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP) {
            return false;
        }
        match module[id].op() {
            Op::AccessChain | Op::InBoundsAccessChain => is_in_bounds(module, id),
            // Buffers may be unbound or too short, and shared memory may race.
            Op::Load => {
                use StorageClass::*;
                let pointer = module.arg(id, 0);
                let is_always_there = match module.pointer(super::root_of(module, pointer)) {
                    Some((Function | Private | PushConstant, _)) => true,
                    Some((Input, pointee)) => !matches!(module.shape(pointee), Shape::Array { .. }),
                    _ => false,
                };
                is_always_there && is_in_bounds(module, pointer)
            }
            _ if module.opcode(id).is(Marks::DIVIDES) => {
                let divisor = module.arg(id, 1);
                let (components, numeric) = (module.components(divisor), module.numeric_of(divisor));
                components
                    .zip(numeric)
                    .is_some_and(|(all, (scalar, _))| all.iter().all(|&it| it != 0 && it != scalar.mask()))
            }
            // What an index or a conversion may do to a value of an unmodelled type is not known.
            _ => effects.has(Traits::SPECULATE) && module.args(id).iter().all(|&arg| module.is_plain(arg)),
        }
    }
}

/// Whether a pointer or handle can be made again from its operands, wherever it is needed.
pub fn can_be_rebuilt(module: &Module, id: Id) -> bool {
    module.opcode(id).is(Marks::ADDRESSES) || module.is_rebuilt_handle(id) || module.loads_descriptor(id)
}

pub fn is_in_bounds(module: &Module, pointer: Id) -> bool {
    if !module[pointer].is_access_chain() {
        return module[pointer].op() == Op::Variable;
    }
    let (base, indices) = (module.arg(pointer, 0), &module.args(pointer)[1..]);
    let member = |ty, &index: &Id| module.member_type(ty, module.constant_index(index)?);
    indices.iter().try_fold(module.pointee(base), member).is_some() && is_in_bounds(module, base)
}
