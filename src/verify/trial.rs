//! Compares two modules, entry point by entry point and seed by seed.

use std::collections::HashSet;
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use spirv::ExecutionModel;

use super::compare::Observation;
use super::data::Generator;
use super::gpu::{Gpu, Pipeline, Scene, Workload};
use super::module::{Entry, Module};
use super::pictures::Album;
use super::shader::{Filling, Resources, Shader, Specialization, Varying};
use super::verdict::{Difference, Outcome, Spread, Timing};
use super::{Settings, entries};

/// A race need not show in every run, so a difference must survive this many more.
const CONFIRMATIONS: usize = 4;
const TIMED_RUNS: usize = 15;
const SIDES: [&str; 2] = ["the original", "the optimized shader"];

/// `progress` hears of each step that may hang.
pub fn compare(
    gpu: &Gpu,
    words: [&[u32]; 2],
    settings: &Settings,
    progress: &dyn Fn(&str),
) -> Result<Outcome> {
    let mut modules = [Module::parse(words[0])?, Module::parse(words[1])?];
    modules[0].set_defaults(&settings.constants);
    let (mut album, mut number) = (settings.pictures.as_deref().map(Album::new), 0);
    Ok(entries::compare_each(&modules, settings, |entries, outcome| {
        number += 1;
        let pictures = album.as_mut().map(|album| (album, number - 1));
        compare_entry(gpu, &modules, entries, (settings, progress), pictures, outcome)
    }))
}

fn compare_entry(
    gpu: &Gpu,
    modules: &[Module; 2],
    [entry, twin]: [&Entry; 2],
    (settings, progress): (&Settings, &dyn Fn(&str)),
    pictures: Option<(&mut Album, usize)>,
    outcome: &mut Outcome,
) -> Result<()> {
    let shaders = [Shader::new(&modules[0], entry)?, Shader::new(&modules[1], twin)?];
    let is_missing =
        |varying: &&Varying, list: &[Varying]| list.iter().all(|other| other.slot() != varying.slot());
    let lost = shaders[0].outputs.iter().find(|it| is_missing(it, &shaders[1].outputs));
    let added = shaders[1].outputs.iter().find(|it| is_missing(it, &shaders[0].outputs));
    if let Some(varying) =
        lost.or(added).or(shaders[1].inputs.iter().find(|it| is_missing(it, &shaders[0].inputs)))
    {
        outcome.difference = Some(entries::lost_or_gained(entry, settings, &varying.name, lost.is_some()));
        return Ok(());
    }
    shaders.iter().try_for_each(|shader| gpu.require(shader.capabilities()))?;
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
    progress: &'a dyn Fn(&str),
    /// By the words that they were made from.
    pipelines: Vec<(Vec<u32>, Rc<Pipeline>)>,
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
    Same {
        has_written: bool,
    },
    Differs,
    /// The original disagrees with itself there.
    Unstable(String),
}

impl Trial<'_> {
    fn run(mut self) -> Result<()> {
        let (mut has_written, mut instability) = (false, None);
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
                Finding::Same { has_written: wrote } => has_written |= wrote,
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
        ensure!(has_written, "the original wrote nothing");
        Ok(())
    }

    fn pipeline(
        &mut self,
        side: usize,
        specialization: &Specialization,
        filling: Filling,
    ) -> Result<Rc<Pipeline>> {
        let words =
            self.shaders[side].adapted(self.scene.resources, specialization, filling, self.gpu.uses_naga());
        if let Some((_, pipeline)) = self.pipelines.iter().find(|(known, _)| *known == words) {
            return Ok(pipeline.clone());
        }
        (self.progress)(&format!("compiling {}", SIDES[side]));
        let pipeline = Rc::new(self.gpu.pipeline(&self.scene, &words).context(SIDES[side])?);
        self.pipelines.push((words, pipeline.clone()));
        Ok(pipeline)
    }

    fn observe(&mut self, side: usize, input: &Input, filling: Filling) -> Result<Vec<Observation>> {
        let pipeline = self.pipeline(side, &input.specialization, filling)?;
        (self.progress)(&format!("running {} with seed {}", SIDES[side], input.seed));
        self.gpu.run(&self.scene, &pipeline, input.seed, input.workload)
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
        let optimized = self.observe(1, input, Filling::ZERO)?;
        let mut differing = self.differences(&original, &optimized);
        if differing.iter().any(|cells| !cells.is_empty()) {
            for _ in 0..CONFIRMATIONS {
                if let Some(place) = self.find_instability(input, &original)? {
                    return Ok(Finding::Unstable(place));
                }
            }
            self.leave_out_undefined(input, &original, &mut differing)?;
        }
        self.outcome.comparisons += 1;
        let first = differing.iter().position(|cells| !cells.is_empty());
        if let Some((album, entry)) = &mut self.pictures
            && (first.is_some() || input.seed == self.settings.seeds.start)
        {
            for (number, ((a, b), cells)) in original.iter().zip(&optimized).zip(&differing).enumerate() {
                album.save([*entry, number], &self.entry.name, [a, b], cells)?;
            }
        }
        let Some(position) = first else {
            return Ok(Finding::Same { has_written: self.has_written(&original) });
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

    fn leave_out_undefined(
        &mut self,
        input: &Input,
        original: &[Observation],
        differing: &mut [Vec<usize>],
    ) -> Result<()> {
        let count = |differing: &[Vec<usize>]| differing.iter().map(Vec::len).sum::<usize>();
        let retain = |differing: &mut [Vec<usize>], listed: Vec<Vec<usize>>, is_kept: bool| {
            for (cells, listed) in differing.iter_mut().zip(listed) {
                let listed: HashSet<usize> = listed.into_iter().collect();
                cells.retain(|cell| listed.contains(cell) == is_kept);
            }
        };
        let before = count(differing);
        let as_written =
            [self.observe(0, input, Filling::AS_WRITTEN)?, self.observe(1, input, Filling::AS_WRITTEN)?];
        retain(differing, self.differences(&as_written[0], &as_written[1]), true);
        for filling in Filling::OTHERS {
            if count(differing) > 0 {
                let refilled = self.observe(0, input, filling)?;
                retain(differing, self.differences(original, &refilled), false);
            }
        }
        self.outcome.undefined_elements += before - count(differing);
        Ok(())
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
                (self.progress)(&format!("timing {}", SIDES[side]));
                let time = self.gpu.time(&self.scene, &pipelines[side], self.settings.seeds.start)?;
                times[side].extend((run > 0).then_some(time));
            }
        }
        let [original, optimized] = times.map(Spread::of);
        self.outcome.timings.push(Timing { entry_point: self.entry.name.clone(), original, optimized });
        Ok(())
    }
}
