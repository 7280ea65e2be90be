//! `wavewise verify`.

mod bisect;
mod device;
mod quoting;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde::Serialize;

use super::jobs::{Extensions, Job, Stream};
use super::report::Report;
use super::tuning::Tuning;
use super::{collisions, devices, files, json, pairs, threads, wrong_usage};
use crate::escape::Escaped;
use crate::verify::{Outcome, Settings, Verdict, Worker};
use crate::{Error, Options, Pass, binary};
use device::Device;
pub use device::Gate;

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
    #[arg(required_unless_present = "list_adapters")]
    original: Option<PathBuf>,

    /// What to compare it with [default: ORIGINAL, optimized in memory]
    optimized: Option<PathBuf>,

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
    #[serde(flatten)]
    outcome: Outcome,
    repeat_command: Option<String>,
    first_differing_pass: Option<&'static str>,
}

pub fn run(args: &Args) -> ExitCode {
    let Some(original) = args.original.as_deref().filter(|_| !args.list_adapters) else {
        return list_adapters(args);
    };
    if args.device.is_executor() && (args.time || args.save.is_some()) {
        wrong_usage("--time and --save need a device, and cannot be used with --backend cpu");
    }
    let jobs = pairs::pair_up(original, args.optimized.as_deref(), &args.extensions)
        .unwrap_or_else(|error| wrong_usage(format_args!("{error:#}")));
    check_pictures_differ(args, original, &jobs)
        .unwrap_or_else(|error| wrong_usage(format_args!("{error:#}")));
    let (options, report) = (args.tuning.options(), Report::new(jobs.len(), false));
    let threads = args.jobs.or(args.time.then_some(NonZeroUsize::MIN));
    let rows = threads::map(
        &jobs,
        threads,
        || args.device.worker(),
        |worker, job| {
            let settings = Settings {
                pictures: picture_stem(args, original, job),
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
            let repeat_command =
                args.device.repeat_command(&outcome, &job.input, job.output.as_ref(), &options);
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
                original: job.input.argument(),
                optimized: job.output.as_ref().map(Stream::argument),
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

fn picture_stem(args: &Args, original: &Path, job: &Job) -> Option<PathBuf> {
    let path = PathBuf::from(job.input.argument());
    let name =
        path.strip_prefix(original).ok().filter(|_| original.is_dir()).or(path.file_name().map(Path::new))?;
    Some(args.save.as_ref().filter(|folder| !devices::is_null(folder))?.join(name))
}

/// Two modules' pictures would replace each other if their names started alike.
fn check_pictures_differ(args: &Args, original: &Path, jobs: &[Job]) -> Result<()> {
    let picture = |job: &Job| {
        let path = picture_stem(args, original, job)?.with_added_extension("png");
        Some(Job { input: job.input.clone(), output: Some(Stream::File(path)) })
    };
    collisions::check(&jobs.iter().filter_map(picture).collect::<Vec<_>>(), None).context("--save")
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
    job: &Job,
    options: &Options,
    settings: Settings,
    culprit: Option<&mut Option<&'static str>>,
) -> Result<Outcome> {
    let read = |stream| -> Result<Vec<u32>> {
        let words = binary::in_native_order(&files::read_words(stream)?).into_owned();
        crate::check_readable(&words)?;
        Ok(words)
    };
    let original = read(&job.input)?;
    let optimized = match &job.output {
        Some(other) => read(other).with_context(|| other.argument())?,
        None => crate::optimize(&original, &Options { pass_through: false, ..options.clone() })?.words,
    };
    let original = runnable(original, options, worker)?;
    let outcome = worker.compare([original.clone(), optimized], settings.clone());
    if let (Some(culprit), Some(difference)) = (culprit, &outcome.difference) {
        let settings = Settings {
            seeds: if worker.is_executor() { settings.seeds.start } else { difference.seed }
                ..difference.seed + 1,
            pictures: None,
            is_timed: false,
            ..settings
        };
        *culprit = bisect::first_differing_pass(worker, &original, options, &settings)?;
    }
    Ok(outcome)
}
