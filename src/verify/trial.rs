//! Compares two modules, entry point by entry point and seed by seed.

use std::collections::HashSet;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use spirv::ExecutionModel;

use super::compare::Observation;
use super::data::Generator;
use super::gpu::{Gpu, Pipeline, Scene, Workload};
use super::module::{Entry, Module};
use super::pictures::Album;
use super::shader::{Filling, Resources, Shader, Specialization, Varying};
use super::verdict::{Difference, Outcome, Spread, Timing};
use super::worker::Step;
use super::{Settings, entries};

/// A race need not show in every run, so a difference must survive this many more.
const CONFIRMATIONS: usize = 4;
const TIMED_RUNS: usize = 15;
/// With this share of NaN or of elements that are left out, the rest is often a constant alpha.
const MOST: f64 = 0.6;
const NOTHING: &str = "the original wrote nothing";
const LEFT_OUT: &str = "most of what the original wrote has no defined value, and differs";
const SIDES: [&str; 2] = ["the original", "the optimized shader"];

/// `progress` hears of each step that may hang.
pub fn compare(
    gpu: &Gpu,
    stages: &[[&[u32]; 2]],
    settings: &Settings,
    progress: &dyn Fn(Step),
) -> Result<Outcome> {
    let [words] = stages else { return compare_pipelines(gpu, stages, settings, progress) };
    let mut modules = [Module::parse(words[0])?, Module::parse(words[1])?];
    modules[0].set_defaults(&settings.constants);
    let (mut album, mut number) = (settings.pictures.as_deref().map(Album::new), 0);
    Ok(entries::compare_each(&modules, settings, |entries, outcome| {
        number += 1;
        let pictures = album.as_mut().map(|album| (album, number - 1));
        let [a, b] = [0, 1].map(|side| Shader::new(&modules[side], entries[side], gpu.uses_naga()));
        compare_entry(gpu, [a?, b?], entries[0], (settings, progress), pictures, outcome)
    }))
}

/// The vertex shader runs alone for its built-ins, and then feeds the fragment shader.
fn compare_pipelines(
    gpu: &Gpu,
    stages: &[[&[u32]; 2]],
    settings: &Settings,
    progress: &dyn Fn(Step),
) -> Result<Outcome> {
    let stages = entries::Stage::sorted(stages, settings, Module::parse)?;
    let is_pair =
        stages.iter().map(|it| it.entries[0].stage).eq([ExecutionModel::Vertex, ExecutionModel::Fragment]);
    ensure!(is_pair, "a device runs only pipelines of a vertex and a fragment stage");
    let mut album = settings.pictures.as_deref().map(Album::new);
    Ok(entries::compare_stages(&stages, settings, |position, outcome| {
        let [a, b] = [0, 1].map(|side| {
            let shader = |stage: &entries::Stage| {
                Shader::new(&stage.modules[side], &stage.entries[side], gpu.uses_naga())
            };
            let vertex = shader(&stages[0])?;
            anyhow::Ok(if position == 0 {
                vertex.without_varyings()
            } else {
                shader(&stages[1])?.fed_by(vertex)
            })
        });
        let pictures = album.as_mut().map(|album| (album, position));
        compare_entry(gpu, [a?, b?], &stages[position].entries[0], (settings, progress), pictures, outcome)
    }))
}

fn compare_entry(
    gpu: &Gpu,
    shaders: [Shader; 2],
    entry: &Entry,
    (settings, progress): (&Settings, &dyn Fn(Step)),
    pictures: Option<(&mut Album, usize)>,
    outcome: &mut Outcome,
) -> Result<()> {
    let is_missing =
        |varying: &&Varying, list: &[Varying]| list.iter().all(|other| other.slot() != varying.slot());
    let lost = shaders[0].outputs.iter().find(|it| is_missing(it, &shaders[1].outputs));
    let added = shaders[1].outputs.iter().find(|it| is_missing(it, &shaders[0].outputs));
    let needed = shaders[1].inputs.iter().find(|it| is_missing(it, &shaders[0].inputs));
    if let Some(varying) = lost.or(added).or(needed.filter(|_| shaders[1].feeder.is_none())) {
        outcome.difference = Some(entries::lost_or_gained(entry, settings, &varying.name, lost.is_some()));
        return Ok(());
    }
    shaders.iter().flat_map(Shader::stages).try_for_each(|shader| gpu.require(shader))?;
    let resources = Resources::new(shaders.each_ref())?;
    let scene = gpu.scene(&shaders[0], &resources)?;
    Trial {
        gpu,
        entry,
        shaders: &shaders,
        scene,
        settings,
        progress,
        pipelines: Vec::new(),
        original_time: Duration::ZERO,
        pictures,
        outcome,
    }
    .run()
}

struct Trial<'a> {
    gpu: &'a Gpu,
    entry: &'a Entry,
    shaders: &'a [Shader; 2],
    scene: Scene<'a>,
    settings: &'a Settings,
    progress: &'a dyn Fn(Step),
    /// By the words that they were made from.
    pipelines: Vec<(Vec<Vec<u32>>, Rc<Pipeline>)>,
    /// Of its last run.
    original_time: Duration,
    /// With the entry point's number.
    pictures: Option<(&'a mut Album, usize)>,
    outcome: &'a mut Outcome,
}

struct Input {
    seed: u32,
    specialization: Specialization,
    workload: Workload,
}

enum Finding {
    Same,
    /// Why the run is no evidence, though nothing differs.
    Void(&'static str),
    Differs,
    /// The original disagrees with itself there.
    Unstable(String),
}

impl Trial<'_> {
    fn run(mut self) -> Result<()> {
        let (mut has_evidence, mut void, mut instability) = (false, NOTHING, None);
        for seed in self.settings.seeds.clone() {
            // Every fourth seed keeps the defaults.
            let specialization = match seed % 4 {
                0 => Specialization::new(),
                _ if self.settings.freezes_constants => Specialization::new(),
                _ => self.shaders[0].specialization(&mut Generator::new(seed).rng),
            };
            let workload =
                if self.settings.has_one_workgroup { Workload::OneWorkgroup } else { Workload::Normal };
            let mut input = Input { seed, specialization, workload };
            let mut finding = self.try_input(&input)?;
            if let Finding::Unstable(place) = &finding
                && self.entry.stage == ExecutionModel::GLCompute
                && workload == Workload::Normal
            {
                instability.get_or_insert(format!("{place}; if its workgroups race, try --one-workgroup"));
                input.workload = Workload::OneWorkgroup;
                finding = self.try_input(&input)?;
            }
            match finding {
                Finding::Same => has_evidence = true,
                Finding::Void(NOTHING) => {}
                Finding::Void(LEFT_OUT) => bail!(LEFT_OUT),
                Finding::Void(reason) => void = reason,
                Finding::Differs => return Ok(()),
                Finding::Unstable(place) => _ = instability.get_or_insert(place),
            }
        }
        if self.settings.is_timed {
            self.time()?;
        }
        if let Some(place) = instability {
            bail!("the original disagrees with itself in {place}");
        }
        ensure!(has_evidence, void);
        Ok(())
    }

    fn pipeline(
        &mut self,
        side: usize,
        specialization: &Specialization,
        filling: Filling,
    ) -> Result<Rc<Pipeline>> {
        let words = self.shaders[side].adapted(self.scene.resources, specialization, filling);
        if let Some((_, pipeline)) = self.pipelines.iter().find(|(known, _)| *known == words) {
            return Ok(pipeline.clone());
        }
        (self.progress)(Step::named(format!("compiling {}", SIDES[side])));
        let pipeline = Rc::new(self.gpu.pipeline(&self.scene, &words).context(SIDES[side])?);
        self.pipelines.push((words, pipeline.clone()));
        Ok(pipeline)
    }

    fn observe(&mut self, side: usize, input: &Input, filling: Filling) -> Result<Vec<Observation>> {
        let pipeline = self.pipeline(side, &input.specialization, filling)?;
        let name = format!("running {} with seed {}", SIDES[side], input.seed);
        let hang = (side == 1).then(|| Difference {
            entry_point: self.entry.name.clone(),
            seed: input.seed,
            resource: "the shader".into(),
            element: "its end".into(),
            original: "runs to its end".into(),
            optimized: "does not end".into(),
            count: 1,
            source: None,
        });
        (self.progress)(Step { name, hang: hang.map(|it| (self.original_time, Box::new(it))) });
        let start = Instant::now();
        let observations = self.gpu.run(&self.scene, &pipeline, input.seed, input.workload);
        self.original_time = if side == 0 { start.elapsed() } else { self.original_time };
        observations
    }

    /// For each observation, the cells that differ.
    fn differences(&self, first: &[Observation], second: &[Observation]) -> Vec<Vec<usize>> {
        first.iter().zip(second).map(|(a, b)| a.differences(b, self.settings.tolerance)).collect()
    }

    fn find_instability(&mut self, input: &Input, original: &[Observation]) -> Result<Option<String>> {
        let again = self.observe(0, input, Filling::ZERO)?;
        let mut differences = original.iter().zip(self.differences(original, &again));
        Ok(differences
            .find_map(|(it, cells)| Some(format!("{}, {}", it.name, it.element_name(*cells.first()?)))))
    }

    fn try_input(&mut self, input: &Input) -> Result<Finding> {
        let original = self.observe(0, input, Filling::ZERO)?;
        if let Some(place) = self.find_instability(input, &original)? {
            return Ok(Finding::Unstable(place));
        }
        let (mut optimized, mut left_out) = (self.observe(1, input, Filling::ZERO)?, 0);
        let mut differing = Vec::new();
        for filling in [Filling::ZERO, Filling::NOT_ZERO] {
            if filling != Filling::ZERO {
                let adapted =
                    |filling| self.shaders[1].adapted(self.scene.resources, &input.specialization, filling);
                if count(&differing) > 0 || adapted(filling) == adapted(Filling::ZERO) {
                    break;
                }
                optimized = self.observe(1, input, filling)?;
            }
            differing = self.differences(&original, &optimized);
            if count(&differing) > 0 {
                for _ in 0..CONFIRMATIONS {
                    if let Some(place) = self.find_instability(input, &original)? {
                        return Ok(Finding::Unstable(place));
                    }
                }
                // What only the second filling changes is undefined on both sides, and hides nothing.
                let undefined = self.leave_out_undefined(input, filling, &original, &mut differing)?;
                left_out = if filling == Filling::ZERO { undefined } else { left_out };
            }
        }
        self.outcome.comparisons += 1;
        let first = differing.iter().position(|cells| !cells.is_empty());
        if let Some((album, entry)) = &mut self.pictures
            && (first.is_some() || input.seed == self.settings.seeds.start)
        {
            for (number, ((a, b), cells)) in original.iter().zip(&optimized).zip(&differing).enumerate() {
                match album.save([*entry, number], &self.entry.name, [a, b], cells) {
                    Err(error) if first.is_some() => self.outcome.warning = Some(format!("{error:#}")),
                    saved => saved?,
                }
            }
        }
        let Some(position) = first else {
            return Ok(self.weigh(&original, left_out));
        };
        let (before, cells) = (&original[position], &differing[position]);
        let cell = before.cells()[cells[0]];
        self.outcome.difference = Some(Difference {
            entry_point: self.entry.name.clone(),
            seed: input.seed,
            resource: before.name.clone(),
            element: before.element_name(cells[0]),
            original: before.describe(cell),
            optimized: optimized[position].describe(cell),
            count: cells.len(),
            source: None,
        });
        Ok(Finding::Differs)
    }

    /// Returns how many elements were left out because the original gives them no defined value.
    fn leave_out_undefined(
        &mut self,
        input: &Input,
        filling: Filling,
        original: &[Observation],
        differing: &mut [Vec<usize>],
    ) -> Result<usize> {
        let retain = |differing: &mut [Vec<usize>], listed: Vec<Vec<usize>>, is_kept: bool| {
            for (cells, listed) in differing.iter_mut().zip(listed) {
                let listed: HashSet<usize> = listed.into_iter().collect();
                cells.retain(|cell| listed.contains(cell) == is_kept);
            }
        };
        let before = count(differing);
        let as_written =
            [self.observe(0, input, filling.as_written())?, self.observe(1, input, filling.as_written())?];
        retain(differing, self.differences(&as_written[0], &as_written[1]), true);
        let regrouped = before - count(differing);
        for filling in Filling::OTHERS {
            if count(differing) > 0 {
                let refilled = self.observe(0, input, filling)?;
                retain(differing, self.differences(original, &refilled), false);
            }
        }
        self.outcome.undefined_elements += before - count(differing);
        Ok(before - regrouped - count(differing))
    }

    fn weigh(&self, observations: &[Observation], left_out: usize) -> Finding {
        let has_depth = self.entry.stage == ExecutionModel::Fragment;
        let own = observations[..observations.len() - usize::from(has_depth)].iter();
        let are_nan: Vec<bool> =
            own.flat_map(|it| it.written().into_iter().map(|cell| it.is_nan(cell))).collect();
        let is_most = |count: usize| count > 0 && count as f64 >= MOST * are_nan.len() as f64;
        match self.has_written(observations) {
            false => Finding::Void(NOTHING),
            true if is_most(left_out) => Finding::Void(LEFT_OUT),
            true if is_most(are_nan.iter().filter(|&&it| it).count()) => {
                Finding::Void("the original wrote little but NaN")
            }
            true => Finding::Same,
        }
    }

    /// Depth is written for every pixel that stays, so it counts only where it is the shader's work.
    fn has_written(&self, observations: &[Observation]) -> bool {
        match observations.split_last() {
            Some((depth, others)) if self.entry.stage == ExecutionModel::Fragment => {
                let kept = depth.share_written();
                others.iter().any(|it| it.share_written() > 0.0)
                    || kept > 0.0 && (kept < 1.0 || others.is_empty() || self.shaders[0].writes_depth())
            }
            _ => observations.iter().any(|it| it.share_written() > 0.0),
        }
    }

    /// The two take turns, so that a change in the machine's load hits both.
    fn time(&mut self) -> Result<()> {
        let defaults = Specialization::new();
        let pipelines =
            [self.pipeline(0, &defaults, Filling::ZERO)?, self.pipeline(1, &defaults, Filling::ZERO)?];
        let mut times = [Vec::new(), Vec::new()];
        for run in 0..=TIMED_RUNS {
            for side in 0..2 {
                (self.progress)(Step::named(format!("timing {}", SIDES[side])));
                let time = self.gpu.time(&self.scene, &pipelines[side], self.settings.seeds.start)?;
                times[side].extend((run > 0).then_some(time));
            }
        }
        let [original, optimized] = times.map(Spread::of);
        self.outcome.timings.push(Timing { entry_point: self.entry.name.clone(), original, optimized });
        Ok(())
    }
}

fn count(differing: &[Vec<usize>]) -> usize {
    differing.iter().map(Vec::len).sum()
}
