//! The state of one run, in which all lanes go through the code in lockstep.

use rustc_hash::FxHashMap;
use spirv::{ExecutionMode, FPRoundingMode, Op};

use super::code::{Code, Inst, Set, Value};
use super::flow::Flow;
use super::handover::{Primitive, Vertex};
use super::memory::Memory;
use super::number::{Scalar, mix};
use super::plan::Plan;
use super::steer::Guide;
use super::word::{Marks, Word};
use super::world::{Site, World};

/// In rising order.
pub type Lanes = Vec<usize>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    /// The lane takes no part in this run.
    Absent,
    Running,
    Finished,
    Terminated,
    Failed(Failure, Site),
}

/// What makes all that a lane does meaningless.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    UndefinedBranch,
    UndefinedAddress,
    OutOfBounds,
    Division,
    Unreachable,
    OutOfSteps,
}

/// Undefined behaviour that shipped shaders have and get away with. The lane goes on, but the optimized
/// shader may have none that the original has not.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Hazard {
    /// These three are of one lane.
    BufferOverrun(usize),
    Conversion(usize),
    Wrap(usize),
    /// Of the array of descriptors with this region.
    Divergence(u64),
    /// The descriptor with this region is used, so it has to be bound.
    Descriptor(u64),
    /// More than one lane writes to this address.
    Race(u64),
    /// The same for any varying of a pipeline, since linking moves those.
    VaryingRace,
}

/// An effect that the executor does not model, with all that it may read.
pub struct Event {
    pub site: Site,
    pub words: Vec<(Word, Scalar)>,
}

/// What may vary between two runs on one input.
#[derive(Clone, Copy, Default)]
pub struct Manner {
    /// The seed by which inexact results are rounded wrongly by a step or two.
    pub jitter: Option<u64>,
    /// NaN, infinity and the sign of zero mean nothing, and all arithmetic is inexact.
    pub is_fast_math: bool,
    /// Lanes meet again only where the specification promises it.
    pub stays_apart: bool,
    /// Of two arms, the one with the lowest lane runs last.
    pub is_reversed: bool,
    /// An arm that cannot come to its merge runs after the code that follows the merge.
    pub defers_leavers: bool,
    pub ignores_prints: bool,
}

/// What a run leaves behind, besides its registers.
#[derive(Default)]
pub struct Record {
    pub fates: Vec<Fate>,
    pub is_helper: Vec<bool>,
    pub memory: Memory,
    pub events: Vec<Vec<Event>>,
    pub hazards: FxHashMap<Hazard, Site>,
    /// By lane: the outputs, in the order of the variables.
    pub outputs: Vec<Vec<(Word, Scalar)>>,
    /// By lane: the vertices that it has emitted for the next stage.
    pub emitted: Vec<Vec<Vertex>>,
    pub handed_over: Vec<Primitive>,
    /// The last store to each output slot.
    pub writers: FxHashMap<u32, Site>,
    /// For each block, a bit for each lane that ran it, modulo 64.
    pub visitors: Vec<u64>,
    /// A sum over the sets of lanes that have met in subgroup operations.
    pub meetings: u64,
    /// One for each instruction that each lane has run.
    pub steps: u64,
}

pub struct Machine<'a> {
    pub code: &'a Code<'a>,
    pub world: &'a mut World,
    pub plan: &'a Plan,
    pub manner: Manner,
    /// Slot by slot, and in each slot lane by lane.
    pub registers: &'a mut [Word],
    pub flow: Flow,
    pub record: Record,
    pub guide: Option<&'a mut Guide>,
    pub controls: Controls,
    /// Empty unless a stage of a pipeline has run before.
    pub received: &'a [Primitive],
}

/// The sums of the float widths that the entry point has these modes for.
pub struct Controls {
    flushes: u8,
    truncates: u8,
}

impl Controls {
    pub fn new(code: &Code) -> Self {
        let widths = |mode| code.modes(mode).fold(0, |all, it| all | it[0] as u8);
        Self {
            flushes: widths(ExecutionMode::DenormFlushToZero),
            truncates: widths(ExecutionMode::RoundingModeRTZ),
        }
    }
}

impl Machine<'_> {
    #[inline(always)]
    pub fn get(&self, slot: u32, lane: usize) -> Word {
        self.registers[slot as usize * self.plan.lanes + lane]
    }

    #[inline(always)]
    pub fn set(&mut self, slot: u32, lane: usize, word: Word) {
        self.registers[slot as usize * self.plan.lanes + lane] = word;
    }

    /// The first word of a value.
    #[inline(always)]
    pub fn first(&self, id: u32, lane: usize) -> Word {
        self.get(self.code.value(id).slot, lane)
    }

    pub fn words(&self, value: Value, lane: usize) -> impl Iterator<Item = Word> + Clone {
        (value.slot..value.slot + value.count).map(move |slot| self.get(slot, lane))
    }

    #[inline]
    pub fn copy(&mut self, to: u32, from: u32, count: u32, lanes: &[usize]) {
        let width = self.plan.lanes;
        let (to, from, length) = (to as usize * width, from as usize * width, count as usize * width);
        if lanes.len() == width {
            return self.registers.copy_within(from..from + length, to);
        }
        for row in (0..length).step_by(width) {
            lanes.iter().for_each(|lane| self.registers[to + row + lane] = self.registers[from + row + lane]);
        }
    }

    pub fn fill(&mut self, slot: u32, count: u32, lanes: &[usize], word: Word) {
        (slot..slot + count).for_each(|slot| lanes.iter().for_each(|&lane| self.set(slot, lane, word)));
    }

    /// Computes each word of the result from the same word of each operand, or from its only one.
    #[inline(always)]
    pub fn componentwise<const N: usize>(
        &mut self,
        result: Value,
        ids: &[u32],
        lanes: &[usize],
        mut compute: impl FnMut(&mut Self, usize, &mut [Word; N]) -> Word,
    ) {
        let values: [Value; N] =
            std::array::from_fn(|position| self.code.value(ids[position.min(ids.len() - 1)]));
        for component in 0..result.count {
            let (slot, slots) =
                (result.slot + component, values.map(|it| it.slot + component.min(it.count - 1)));
            for &lane in lanes {
                let mut operands = slots.map(|slot| self.get(slot, lane));
                let own = compute(self, lane, &mut operands);
                self.set(
                    slot,
                    lane,
                    Word::derived(own.bits & result.scalar.mask(), slot, &operands).with(own.marks),
                );
            }
        }
    }

    #[inline(always)]
    pub fn real(&self, scalar: Scalar, word: Word) -> f64 {
        scalar.real(if self.controls.flushes & scalar.bits == 0 {
            word.bits
        } else {
            scalar.flushed(word.bits)
        })
    }

    #[inline(always)]
    pub fn round(&self, scalar: Scalar, value: f64) -> Word {
        self.round_as(scalar, value, None)
    }

    #[inline(always)]
    pub fn round_as(&self, scalar: Scalar, value: f64, rounding: Option<FPRoundingMode>) -> Word {
        let truncates = self.controls.truncates & scalar.bits != 0;
        let usual = if truncates { FPRoundingMode::RTZ } else { FPRoundingMode::RTE };
        let mut word = Word::constant(scalar.rounded(value, rounding.unwrap_or(usual)));
        if self.controls.flushes & scalar.bits != 0 {
            word.bits = scalar.flushed(word.bits);
        }
        word.marks.set(Marks::OWN_NAN, value.is_nan());
        if self.manner.is_fast_math {
            let rounded = scalar.real(word.bits);
            word.marks.set(Marks::UNDEFINED, !rounded.is_finite());
            word.marks.set(Marks::OWN_NAN, rounded == 0.0 || value.is_nan());
            return self.jitter(scalar, value, word);
        }
        word
    }

    /// Rounds the result of an operation that a device, or a folder, only approximates.
    #[inline]
    pub fn approximate(&self, scalar: Scalar, value: f64, is_live: bool) -> Word {
        let word = self.round(scalar, value);
        if is_live || self.manner.is_fast_math { word } else { self.jitter(scalar, value, word) }
    }

    fn jitter(&self, scalar: Scalar, value: f64, word: Word) -> Word {
        let Some(seed) = self.manner.jitter else { return word };
        let rounded = scalar.real(word.bits);
        let is_exact = if scalar.bits == 64 { f64::from(value as f32) == value } else { rounded == value };
        let bits =
            word.bits.wrapping_add_signed([-2, -1, 1, 2][mix(seed, word.bits) as usize % 4]) & scalar.mask();
        if is_exact || !rounded.is_finite() || !scalar.real(bits).is_finite() {
            word
        } else {
            Word { bits, ..word }
        }
    }

    pub fn fail(&mut self, lane: usize, failure: Failure, inst: &Inst) {
        self.stop(lane, Fate::Failed(failure, inst.site));
    }

    pub fn stop(&mut self, lane: usize, fate: Fate) {
        if self.record.fates[lane] == Fate::Running {
            (self.record.fates[lane], self.flow.has_stopped) = (fate, true);
        }
    }

    pub fn note(&mut self, hazard: Hazard, inst: &Inst) {
        self.record.hazards.entry(hazard).or_insert(inst.site);
    }

    /// Runs anything but a call, a phi or a terminator.
    pub fn execute(&mut self, inst: &Inst, lanes: &[usize]) {
        let is_modelled = match inst.op {
            Op::ExtInst => match self.code.sets[&inst.ids[0]] {
                Set::Glsl => self.extended(inst, lanes),
                Set::Print => self.manner.ignores_prints,
                Set::Note | Set::Other => false,
            },
            Op::AssumeTrueKHR | Op::LifetimeStart | Op::LifetimeStop => true,
            _ => {
                self.access(inst, lanes)
                    || self.composite(inst, lanes)
                    || self.calculate(inst, lanes)
                    || self.image(inst, lanes)
                    || self.across_lanes(inst, lanes)
            }
        };
        if !is_modelled {
            self.stand_in(inst, lanes);
        }
    }
}
