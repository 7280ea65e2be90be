//! Runs one entry point of both modules on one input after another, until coverage stops growing.

use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashSet;
use spirv::{ExecutionMode, ExecutionModel};

use super::code::{Code, Set};
use super::describe::{Describer, describe_fate};
use super::judge::{self, Evidence, Judgement, Place};
use super::machine::{Failure, Fate, Manner, Record};
use super::number::mix;
use super::plan::{Plan, Traits};
use super::stage::Side;
use super::steer::{Guide, Input};
use super::world::World;
use crate::verify::Settings;
use crate::verify::verdict::{Coverage, Outcome};

/// A step is one instruction in one lane. Steps stand in for a clock, so the verdict is the same everywhere.
const STEPS_PER_RUN: u64 = 1_500_000;
const STEPS_PER_NARROW_RUN: u64 = 30_000_000;
/// Steering ends when it has used up either of these, which grow with the shader.
const STEPS_PER_SEED: u64 = 3_000_000;
const STEPS_PER_INSTRUCTION: u64 = 1_000;
const RUNS_PER_SEED: usize = 40;
const BLOCKS_PER_RUN: usize = 8;
/// The first starts afresh, and the others keep the choices of an earlier run that found new code.
const INPUTS_PER_SEED: u64 = 11;
/// After three inputs, a seed goes on only while it has been this cheap.
const FEW_STEPS: u64 = 500_000;
/// How often the original is run again without the lanes that failed.
const MAX_RERUNS: usize = 3;
const JITTERED_RUNS: u64 = 6;
const MAX_REGISTER_WORDS: usize = 1 << 25;

pub struct Trial<'a> {
    sides: [Side<'a>; 2],
    settings: &'a Settings,
    traits: Traits,
    manner: Manner,
    fixed_constants: FxHashSet<u32>,
    world: World,
    guide: Guide,
    /// The inputs that ran new blocks, with how many blocks they ran in all.
    finds: Vec<(usize, Input)>,
    evidence: Evidence,
    left_out: usize,
    /// Why the original's lanes failed last.
    last_failure: Option<Fate>,
    is_narrow: bool,
    steps: u64,
    runs: u32,
    outcome: &'a mut Outcome,
}

impl<'a> Trial<'a> {
    /// For the last of these stages.
    pub fn new(stages: &'a [[Code<'a>; 2]], settings: &'a Settings, outcome: &'a mut Outcome) -> Self {
        let codes = &stages[stages.len() - 1];
        let prints = |code: &Code| code.sets.values().any(|&set| set == Set::Print);
        let fixed = stages
            .iter()
            .flatten()
            .flat_map(|code| code.module.fixed_constants(code.entry, settings.freezes_constants));
        Self {
            sides: [0, 1].map(|side| Side::last_of(stages, side)),
            settings,
            traits: Traits::of(codes),
            manner: Manner { ignores_prints: !codes.iter().all(prints), ..Manner::default() },
            fixed_constants: fixed.collect(),
            world: World::default(),
            guide: Guide::new(&codes[0]),
            finds: Vec::new(),
            evidence: Evidence::default(),
            left_out: 0,
            last_failure: None,
            is_narrow: false,
            steps: 0,
            runs: 0,
            outcome,
        }
    }

    /// An error is the reason why there is no answer.
    pub fn run(mut self) -> Result<()> {
        let comparisons = self.outcome.comparisons;
        self.try_seeds()?;
        let is_too_long = matches!(self.last_failure, Some(Fate::Failed(Failure::OutOfSteps, _)));
        if self.outcome.comparisons == comparisons
            && is_too_long
            && self.traits.has_effects
            && self.runs < self.settings.max_runs
        {
            (self.is_narrow, self.guide) = (true, Guide::new(self.sides[0].code));
            self.try_seeds()?;
        }
        let (blocks, ran) = (self.sides[0].code.reachable_blocks().len(), self.guide.covered());
        let earlier = self.outcome.coverage.unwrap_or_default();
        self.outcome.coverage = Some(Coverage::new(earlier.blocks_run + ran, earlier.blocks + blocks));
        self.outcome.undefined_elements += self.left_out;
        let liberties = [
            (self.last_failure.is_some(), "input for which the original has undefined behaviour"),
            (self.traits.has_low_precision, "16-bit or relaxed precision"),
            (self.sides[0].code.hands_on, "the rounding of interpolation"),
            (self.traits.has_atomics, "the order of atomics"),
            (self.traits.has_subgroup_operations, "the size of subgroups"),
        ];
        self.outcome.liberty = self.outcome.liberty.or(liberties.iter().find(|it| it.0).map(|it| it.1));
        let Evidence { constants, results, nans } = self.evidence;
        if self.outcome.difference.is_some() || !self.traits.has_effects {
            return Ok(());
        }
        if let (Some(fate), true) = (self.last_failure, constants + results + nans == 0) {
            bail!("on every input that was tried, the original {}", describe_fate(self.sides[0].code, fate));
        }
        ensure!(nans == 0 || results > 0, "the original wrote only NaN");
        ensure!(
            self.left_out * 10 <= (constants + results) * 9,
            "nearly all that the original wrote depends on rounding or on the order of lanes"
        );
        ensure!(
            constants + results > 0 || ran == blocks || self.sides[0].code.hands_on,
            "the original wrote nothing"
        );
        Ok(())
    }

    fn try_seeds(&mut self) -> Result<()> {
        let seeds = self.settings.seeds.clone();
        // The last seed gets a second round for skipped branches, so that those take no runs from other goals.
        for (seed, wants_edges) in
            seeds.clone().map(|it| (it, false)).chain(seeds.last().map(|it| (it, true)))
        {
            self.guide.wants_edges = wants_edges;
            let (code, first_step, mut runs) = (self.sides[0].code, self.steps, 0);
            let last_step = first_step + STEPS_PER_SEED + STEPS_PER_INSTRUCTION * code.insts.len() as u64;
            let max_runs = RUNS_PER_SEED + code.blocks.len() / BLOCKS_PER_RUN;
            for turn in 0..INPUTS_PER_SEED {
                let find = match turn {
                    0 => None,
                    1 => self.finds.iter().max_by_key(|it| it.0),
                    _ => self.finds.get(mix(seed.into(), turn) as usize % self.finds.len().max(1)),
                };
                let choices = find.map(|it| it.1.choices.clone()).unwrap_or_default();
                let mut next = Some(Input { seed: u64::from(seed) * INPUTS_PER_SEED + turn, choices });
                while let Some(input) = next {
                    self.try_input(input)?;
                    if let Some(difference) = &mut self.outcome.difference {
                        difference.seed = seed;
                        return Ok(());
                    }
                    (runs, self.runs) = (runs + 1, self.runs + 1);
                    if self.runs >= self.settings.max_runs {
                        return Ok(());
                    }
                    next = (runs < max_runs && self.steps < last_step)
                        .then(|| self.guide.next_input())
                        .flatten();
                }
                if self.steps >= if turn < 2 { last_step } else { first_step + FEW_STEPS } {
                    break;
                }
            }
            // What cannot be seen needs no second look, and what runs this long gets none.
            if !self.traits.has_effects || self.is_narrow {
                break;
            }
        }
        Ok(())
    }

    fn try_input(&mut self, input: Input) -> Result<()> {
        let plan = Plan::new(self.sides[0].code, self.traits, input.seed, self.is_narrow);
        let mut plan = Plan {
            has_one_primitive: self.settings.has_assumptions,
            fixed_constants: self.fixed_constants.clone(),
            ..plan
        };
        let fits = self.sides.iter().all(|side| side.code.slots as usize * plan.lanes <= MAX_REGISTER_WORDS);
        ensure!(fits, "its {} invocations have more than {MAX_REGISTER_WORDS} scalars in all", plan.lanes);
        self.world.start(input.seed, input.choices.clone());
        self.guide.start(input.clone());
        let Some(original) = self.run_original(&mut plan) else { return Ok(()) };
        if self.guide.cover(&original.visitors) > 0 {
            self.finds.push((original.visitors.iter().filter(|&&it| it != 0).count(), input));
        }
        self.outcome.comparisons += 1;
        self.compare(&plan, self.manner, &original);
        // If the original's lanes meet as before when they stay apart, its results owe nothing to luck.
        // Once a lane is killed, the flow is not uniform, and only maximal reconvergence promises the others anything.
        let has_promise = !original.fates.contains(&Fate::Terminated)
            || self.sides[0].code.modes(ExecutionMode::MaximallyReconvergesKHR).next().is_some();
        let may_stay_apart =
            self.traits.has_subgroup_operations && has_promise && !self.settings.rejoins_at_once;
        if may_stay_apart && self.outcome.difference.is_none() {
            let manner = Manner { stays_apart: true, ..self.manner };
            let apart = self.run_again(&plan, manner, &original);
            if apart.meetings == original.meetings && apart.fates == original.fates {
                self.compare(&plan, manner, &apart);
            }
        }
        Ok(())
    }

    /// Takes out the lanes that have undefined behaviour, since they could harm the others.
    fn run_original(&mut self, plan: &mut Plan) -> Option<Record> {
        let manner = Manner { is_fast_math: self.settings.is_fast_math, ..self.manner };
        let max_steps = match self.traits.has_effects {
            _ if self.is_narrow => STEPS_PER_NARROW_RUN,
            true => STEPS_PER_RUN.max(plan.lanes as u64 * STEPS_PER_RUN / 128),
            false => STEPS_PER_RUN / 64,
        };
        let together = if self.sides[0].code.entry.stage == ExecutionModel::Fragment { 4 } else { 1 };
        for _ in 0..=MAX_RERUNS {
            let record = self.sides[0].run(&mut self.world, plan, manner, max_steps, Some(&mut self.guide));
            self.steps += record.steps;
            let failures: Vec<_> =
                record.fates.iter().enumerate().filter(|it| matches!(it.1, Fate::Failed(..))).collect();
            let Some(&(_, &failure)) = failures.first() else { return Some(record) };
            self.last_failure = Some(failure);
            failures
                .iter()
                .for_each(|(lane, _)| plan.is_absent[lane / together * together..][..together].fill(true));
            if !plan.is_absent.contains(&false) {
                break;
            }
        }
        None
    }

    fn run_again(&mut self, plan: &Plan, manner: Manner, original: &Record) -> Record {
        let manner = Manner { is_fast_math: self.settings.is_fast_math, ..manner };
        self.sides[0].run(&mut self.world, plan, manner, max_steps_beside(original), None)
    }

    fn compare(&mut self, plan: &Plan, manner: Manner, original: &Record) {
        let optimized = self.sides[1].run(&mut self.world, plan, manner, max_steps_beside(original), None);
        let Judgement { mut mismatches, evidence, .. } =
            judge::compare(&mut self.world, [original, &optimized], self.settings.tolerance);
        self.evidence.constants += evidence.constants;
        self.evidence.results += evidence.results;
        self.evidence.nans += evidence.nans;
        let jittered = (1..=JITTERED_RUNS).map(|seed| Manner { jitter: Some(seed), ..manner });
        // The order of arms shows through atomics, and through a barrier that only some lanes come to.
        let reordered =
            [false, true].map(|defers_leavers| Manner { is_reversed: true, defers_leavers, ..manner });
        for liberty in jittered.chain(reordered) {
            if mismatches.is_empty() {
                return;
            }
            let other = self.run_again(plan, liberty, original);
            // Any change counts, since the next rounding may make a larger one.
            let unstable =
                judge::compare(&mut self.world, [original, &other], self.settings.tolerance / 16.0)
                    .mismatches;
            let (unstable, count): (FxHashSet<Place>, _) =
                (unstable.iter().map(|it| it.place).collect(), mismatches.len());
            mismatches.retain(|it| !unstable.contains(&it.place));
            self.left_out += count - mismatches.len();
        }
        if !mismatches.is_empty() {
            let codes = self.sides.each_ref().map(|side| side.code);
            self.outcome.difference = Some(
                Describer { codes, records: [original, &optimized], world: &self.world }
                    .difference(&mismatches),
            );
        }
    }
}

/// A shader that takes this much longer than the original is taken never to end.
fn max_steps_beside(original: &Record) -> u64 {
    original.steps * 8 + 200_000
}
