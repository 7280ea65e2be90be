//! The flags that say where and how to run shaders, for `verify` and for `--verify`.

use std::num::NonZeroU32;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::ValueEnum;

use super::quoting;
use crate::Options;
use crate::cli::jobs::{Job, Stream};
use crate::cli::report::Advised;
use crate::verify::{Backend, DeviceChoice, Outcome, Settings, Verdict, Worker};

const DEFAULT_TOLERANCE: f64 = 1e-4;

#[derive(clap::Args)]
#[command(next_help_heading = "Running on a device")]
pub struct Device {
    /// The adapter's number in --list-adapters, or part of its name
    #[arg(long, value_name = "ADAPTER")]
    adapter: Option<String>,

    /// Use only adapters of this API, or `cpu` for wavewise's own executor, which needs none
    #[arg(long)]
    backend: Option<Backend>,

    /// Translate with naga on Vulkan too, as on the other back ends
    #[arg(long)]
    via_naga: bool,

    /// Give up on a compilation or a run that takes longer
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = parse_timeout)]
    timeout: Duration,

    /// The relative error that a float may have
    #[arg(long, default_value_t = DEFAULT_TOLERANCE, value_parser = parse_tolerance)]
    tolerance: f64,

    /// The first seed for the generated input
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u32).range(..1 << 31))]
    seed: u32,

    /// How many seeds to run
    #[arg(long, value_name = "N", default_value = "4")]
    seeds: NonZeroU32,

    /// Dispatch one workgroup, for compute shaders whose workgroups all write to one place
    #[arg(long)]
    one_workgroup: bool,
}

pub fn parse_timeout(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

fn parse_tolerance(text: &str) -> Result<f64> {
    match text.parse()? {
        tolerance @ 0.0..1.0 => Ok(tolerance),
        _ => bail!("it must be at least 0 and below 1"),
    }
}

impl Device {
    pub fn worker(&self) -> Worker {
        Worker::new(
            DeviceChoice { backend: self.backend, adapter: self.adapter.clone(), via_naga: self.via_naga },
            self.timeout,
        )
    }

    pub fn settings(&self, options: &Options) -> Settings {
        let seeds = self.seed..self.seed.saturating_add(self.seeds.get());
        Settings { has_one_workgroup: self.one_workgroup, ..Settings::new(options, seeds, self.tolerance) }
    }

    pub fn is_executor(&self) -> bool {
        self.backend == Some(Backend::Cpu)
    }

    /// The command that shows the outcome's difference again. Several jobs are a pipeline.
    pub fn repeat_command(&self, outcome: &Outcome, jobs: &[Job], options: &Options) -> Option<String> {
        let mut words: Vec<String> = vec!["wavewise".into(), "verify".into()];
        if let [job] = jobs {
            words.extend(std::iter::once(&job.input).chain(&job.output).map(operand));
        } else {
            words.extend(["--pipeline".into()].into_iter().chain(jobs.iter().map(|job| operand(&job.input))));
            let folder = jobs[0].output.as_ref().and_then(|it| it.path()?.parent());
            words.extend(folder.into_iter().flat_map(|it| ["--linked".into(), operand(&Stream::named(it))]));
        }
        words.extend(options.to_flags());
        let last = outcome.difference.as_ref()?.seed;
        // The executor steers each seed by what those before it have found.
        let first = if self.is_executor() { self.seed } else { last };
        words.extend(["--seed".into(), first.to_string(), "--seeds".into(), (last - first + 1).to_string()]);
        let backend = self.backend.and_then(|it| Some(it.to_possible_value()?.get_name().to_owned()));
        let tolerance = (self.tolerance != DEFAULT_TOLERANCE).then(|| self.tolerance.to_string());
        for (flag, value) in
            [("--backend", backend), ("--adapter", self.adapter.clone()), ("--tolerance", tolerance)]
        {
            words.extend(value.into_iter().flat_map(|value| [flag.into(), value]));
        }
        words.extend(self.via_naga.then(|| "--via-naga".into()));
        words.extend(self.one_workgroup.then(|| "--one-workgroup".into()));
        quoting::join(&words)
    }
}

/// A path must not pass for a flag or a response file.
fn operand(stream: &Stream) -> String {
    match stream.path().filter(|_| stream.argument().starts_with(['-', '@'])) {
        Some(path) => Path::new(".").join(path).display().to_string(),
        None => stream.argument(),
    }
}

/// Verification as a step of optimizing.
#[derive(clap::Args)]
#[command(next_help_heading = "Running on a device")]
pub struct Gate {
    /// Run each module before and after, and write no output that differs
    #[arg(long)]
    verify: bool,

    #[command(flatten)]
    pub device: Device,
}

impl Gate {
    /// Fails on a difference, and returns the reason if there is no answer.
    pub fn check(
        &self,
        worker: &mut Worker,
        jobs: &[Job],
        stages: &[[&[u32]; 2]],
        options: &Options,
    ) -> Result<Option<String>> {
        if !self.verify {
            return Ok(None);
        }
        let prepare = |modules: &[&[u32]; 2]| {
            let [original, optimized] =
                modules.map(|words| crate::binary::in_native_order(words).into_owned());
            Ok([super::runnable(original, options, worker)?, optimized])
        };
        let stages = stages.iter().map(prepare).collect::<Result<_>>()?;
        let outcome = worker.compare_stages(stages, self.device.settings(options));
        let unwritten: Vec<Job> =
            jobs.iter().map(|job| Job { input: job.input.clone(), output: None }).collect();
        match self.device.repeat_command(&outcome, &unwritten, options) {
            Some(command) => {
                bail!(Advised { error: outcome.summary(), advice: format!("repeat with: {command}") })
            }
            None => Ok(outcome.reason.filter(|_| outcome.verdict != Verdict::Same)),
        }
    }
}
