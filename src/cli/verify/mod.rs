//! `wavewise verify`.

mod bisect;
mod device;
mod quoting;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::jobs::{Extensions, Job, Stream};
use super::pipelines::{self, Pipeline};
use super::report::Report;
use super::tuning::Tuning;
use super::{collisions, devices, files, json, pairs, threads, wrong_usage};
use crate::escape::Escaped;
use crate::verify::{Outcome, Settings, Verdict, Worker};
use crate::{Error, Options, Pass, binary};
use device::Device;
pub use device::{Gate, parse_timeout};

const EXAMPLES: &str = "\
Examples:
  wavewise verify shader.spv
  wavewise verify build/shaders dist/shaders --json
  wavewise verify -Os shader.spv --save pictures --time

Exit status: 0 if the same, 1 if any differs, 2 on wrong usage or unreadable input,
3 if any is inconclusive.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, args_override_self = true)]
pub struct Args {
    /// A module or a folder
    #[arg(required_unless_present_any = ["list_adapters", "linking"])]
    original: Option<PathBuf>,

    /// What to compare it with [default: ORIGINAL, optimized in memory]
    optimized: Option<PathBuf>,

    /// Compare the pipeline of these stages with its linked form
    #[arg(long, value_name = "MODULE", num_args = 2.., group = "linking", conflicts_with = "original")]
    pipeline: Vec<PathBuf>,

    /// The same for each pipeline in this file, as `link` reads it
    #[arg(long, value_name = "FILE", group = "linking", conflicts_with = "original")]
    pipelines: Option<PathBuf>,

    /// The folder that `link` has written [default: link in memory]
    #[arg(long, value_name = "FOLDER", requires = "linking", conflicts_with = "bisect")]
    linked: Option<PathBuf>,

    /// List the adapters and exit
    #[arg(long)]
    list_adapters: bool,

    /// Write before, after and difference pictures to this folder
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,

    /// On a difference, name the first pass that causes it
    #[arg(long, conflicts_with = "optimized")]
    bisect: bool,

    /// Measure the device's time for both shaders
    #[arg(long)]
    time: bool,

    /// Print the results as JSON
    #[arg(long)]
    json: bool,

    /// Use this many device processes [default: all cores, or 1 with --time]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    #[command(flatten)]
    extensions: Extensions,

    #[command(flatten)]
    device: Device,

    #[command(flatten)]
    tuning: Tuning,
}

#[derive(Serialize)]
struct Row {
    original: String,
    optimized: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pipeline: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    stages: Vec<String>,
    #[serde(flatten)]
    outcome: Outcome,
    repeat_command: Option<String>,
    first_differing_pass: Option<&'static str>,
}

pub fn run(args: &Args) -> ExitCode {
    if args.list_adapters {
        return list_adapters(args);
    }
    if args.device.is_executor() && (args.time || args.save.is_some()) {
        wrong_usage("--time and --save need a device, and cannot be used with --backend cpu");
    }
    let jobs = match &args.original {
        Some(original) => pairs::pair_up(original, args.optimized.as_deref(), &args.extensions)
            .map(|jobs| jobs.into_iter().map(Pipeline::from).collect()),
        None => pipelines::plan(args.pipelines.as_deref(), &args.pipeline, args.linked.as_deref()),
    };
    let jobs = jobs
        .and_then(|jobs| check_pictures_differ(args, &jobs).map(|()| jobs))
        .unwrap_or_else(|error| wrong_usage(format_args!("{error:#}")));
    let (options, report) = (args.tuning.options(), Report::new(jobs.len(), false));
    let threads = args.jobs.or(args.time.then_some(NonZeroUsize::MIN));
    let rows = threads::map(
        &jobs,
        threads,
        || args.device.worker(),
        |worker, job| {
            let settings = Settings {
                pictures: picture_stem(args, job),
                is_timed: args.time,
                ..args.device.settings(&options)
            };
            let mut first_differing_pass = None;
            let outcome =
                compare(worker, job, &options, settings, args.bisect.then_some(&mut first_differing_pass))
                    .unwrap_or_else(|error| match error.downcast_ref() {
                        Some(Error::Unsupported { .. }) => {
                            Outcome::without_answer(Verdict::Inconclusive, error)
                        }
                        _ => Outcome::without_answer(Verdict::Error, error),
                    });
            let repeat_command = args.device.repeat_command(&outcome, &job.jobs, &options);
            let repeat = repeat_command
                .as_ref()
                .map_or(String::new(), |command| format!("  repeat with: {}\n", Escaped(command)));
            let repeat = first_differing_pass
                .map_or(String::new(), |pass| format!("  first differs after: {pass}\n"))
                + &repeat;
            report.advance(|| {
                _ = files::print(&if args.json {
                    String::new()
                } else {
                    format!("{job}: {outcome}\n{repeat}")
                })
            });
            Row {
                original: job.jobs[0].input.argument(),
                optimized: job.jobs[0].output.as_ref().map(Stream::argument),
                pipeline: job.name.clone(),
                stages: job
                    .jobs
                    .iter()
                    .filter(|_| args.original.is_none())
                    .map(|it| it.input.argument())
                    .collect(),
                outcome,
                repeat_command,
                first_differing_pass,
            }
        },
    );
    let verdict = rows.iter().map(|row| row.outcome.verdict).max().unwrap_or_default();
    let [same, differs, inconclusive, error] =
        [Verdict::Same, Verdict::Differs, Verdict::Inconclusive, Verdict::Error]
            .map(|wanted| rows.iter().filter(|row| row.outcome.verdict == wanted).count());
    let adapter = rows
        .iter()
        .find_map(|row| row.outcome.adapter.as_ref())
        .map_or(String::new(), |name| format!(", on {name}"));
    report.close(format_args!(
        "wavewise: {same} same, {differs} differ, {inconclusive} inconclusive, {error} unreadable{adapter}"
    ));
    if args.json {
        let tolerance = args.device.settings(&options).tolerance;
        _ = files::print(&json::text(
            &serde_json::json!({ "version": 1, "verdict": verdict, "tolerance": tolerance, "modules": rows }),
        ));
    }
    ExitCode::from(match verdict {
        Verdict::Same => 0,
        Verdict::Differs => 1,
        Verdict::Error => 2,
        Verdict::Inconclusive => 3,
    })
}

fn list_adapters(args: &Args) -> ExitCode {
    match args.device.worker().list_adapters() {
        Ok(adapters) if !adapters.is_empty() => {
            let lines = adapters
                .iter()
                .enumerate()
                .map(|(number, name)| format!("{number}: {}\n", Escaped(name)))
                .collect();
            _ = files::print(&if args.json {
                json::text(&serde_json::json!({ "version": 1, "adapters": adapters }))
            } else {
                lines
            });
            ExitCode::SUCCESS
        }
        result => {
            eprintln!(
                "wavewise: {:#}",
                Escaped(result.err().unwrap_or_else(|| anyhow::anyhow!("there is no adapter")))
            );
            ExitCode::from(3)
        }
    }
}

fn picture_stem(args: &Args, pipeline: &Pipeline) -> Option<PathBuf> {
    let path = PathBuf::from(pipeline.jobs[0].input.argument());
    let within = args.original.as_ref().filter(|it| it.is_dir()).and_then(|it| path.strip_prefix(it).ok());
    let name = pipeline.name.as_deref().map(Path::new).or(within).or(path.file_name().map(Path::new))?;
    Some(args.save.as_ref().filter(|folder| !devices::is_null(folder))?.join(name))
}

/// Two modules' pictures would replace each other if their names started alike.
fn check_pictures_differ(args: &Args, pipelines: &[Pipeline]) -> Result<()> {
    ensure!(!pipelines.is_empty(), "the file lists no pipelines");
    let picture = |pipeline: &Pipeline| {
        let path = picture_stem(args, pipeline)?.with_added_extension("png");
        Some(Job { input: pipeline.jobs[0].input.clone(), output: Some(Stream::File(path)) })
    };
    collisions::check(&pipelines.iter().filter_map(picture).collect::<Vec<_>>(), None).context("--save")
}

/// The executor runs an HLSL compiler's raw output as it is, but no driver may be given it.
fn runnable(original: Vec<u32>, options: &Options, worker: &Worker) -> Result<Vec<u32>> {
    if !options.legalize_hlsl || worker.is_executor() {
        return Ok(original);
    }
    let flags = Options { legalize_hlsl: true, trim_capabilities: true, ..Options::default() };
    Ok(crate::optimize(&original, &Options { disabled: Pass::ALL.to_vec(), ..flags })?.words)
}

fn compare(
    worker: &mut Worker,
    pipeline: &Pipeline,
    options: &Options,
    settings: Settings,
    culprit: Option<&mut Option<&'static str>>,
) -> Result<Outcome> {
    let read = |stream| -> Result<Vec<u32>> {
        let words = binary::in_native_order(&files::read_words(stream)?).into_owned();
        crate::check_readable(&words)?;
        Ok(words)
    };
    let optimize = |originals: &[Vec<u32>], options: &Options| -> Result<Vec<Vec<u32>>> {
        let options = Options { pass_through: false, ..options.clone() };
        let outputs = match originals {
            [original] => vec![crate::optimize(original, &options)?],
            _ => crate::link(&originals.iter().map(Vec::as_slice).collect::<Vec<_>>(), &options)
                .map_err(|error| pipeline.blame(error))?,
        };
        Ok(outputs.into_iter().map(|it| it.words).collect())
    };
    let read_named = |stream| read(stream).with_context(|| stream.argument());
    let originals = match &pipeline.jobs[..] {
        [job] => vec![read(&job.input)?],
        jobs => jobs.iter().map(|job| read_named(&job.input)).collect::<Result<_>>()?,
    };
    let optimized = match pipeline.jobs.iter().map(|job| job.output.as_ref()).collect::<Option<Vec<_>>>() {
        Some(outputs) => outputs.into_iter().map(read_named).collect::<Result<_>>()?,
        None => optimize(&originals, options)?,
    };
    let originals =
        originals.into_iter().map(|it| runnable(it, options, worker)).collect::<Result<Vec<_>>>()?;
    let outcome = worker
        .compare_stages(originals.iter().cloned().zip(optimized).map(Into::into).collect(), settings.clone());
    if let (Some(culprit), Some(difference)) = (culprit, &outcome.difference) {
        let settings = Settings {
            seeds: if worker.is_executor() { settings.seeds.start } else { difference.seed }
                ..difference.seed + 1,
            pictures: None,
            is_timed: false,
            ..settings
        };
        *culprit = bisect::first_differing_pass(worker, &originals, options, &settings, optimize)?;
    }
    Ok(outcome)
}
