//! Runs the optimizer over files and folders.

mod args;
mod files;
mod jobs;
mod report;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;
use clap::error::ErrorKind;
use rayon::iter::{ParallelBridge, ParallelIterator};
use wavewise::{Options, Pass};

use args::Args;
use jobs::{Job, Stream};
use report::Report;

/// Enough that the library need not make a stack of its own for each module.
const THREAD_STACK: usize = 32 << 20;

pub fn run() -> ExitCode {
    let args = Args::from_command_line();
    if args.list_passes {
        return list_passes();
    }
    let plan = jobs::plan(&args.inputs, args.output.as_deref()).unwrap_or_else(|error| wrong_usage(error));
    if args.print_ir && plan.jobs.iter().any(|job| job.output == Some(Stream::Standard)) {
        wrong_usage("--print-ir and `-o -` cannot both use standard output");
    }
    // The library turns a panic into an error that names the file.
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| {}));
    }
    let report = Report::new(plan.jobs.len());
    plan.unreadable.iter().for_each(|error| report.failed(error));
    if plan.jobs.is_empty() && plan.unreadable.is_empty() {
        report.say("warning: the input holds no .spv files");
    }
    let options = args.options();
    let work = |job: &Job| {
        if let Err(error) = run_job(job, &options, args.print_ir, &report) {
            report.failed(format_args!("{job}: {error:#}"));
        }
    };
    // One thread keeps the printed modules in order.
    let threads = if args.print_ir {
        Some(NonZeroUsize::MIN)
    } else {
        args.jobs.or_else(|| std::thread::available_parallelism().ok())
    };
    let threads = threads.map_or(1, NonZeroUsize::get).min(plan.jobs.len());
    let pool = (plan.jobs.len() > 1)
        .then(|| rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(THREAD_STACK).build());
    match pool {
        Some(Ok(pool)) => pool.install(|| plan.jobs.iter().par_bridge().for_each(work)),
        _ => plan.jobs.iter().for_each(work),
    }
    if report.finish() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn wrong_usage(message: impl std::fmt::Display) -> ! {
    Args::command().error(ErrorKind::ArgumentConflict, message).exit()
}

fn list_passes() -> ExitCode {
    let lines: String = Pass::ALL.iter().map(|pass| format!("{pass:20}{}\n", pass.description())).collect();
    files::write(&Stream::Standard, lines.as_bytes()).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run_job(job: &Job, options: &Options, prints_ir: bool, report: &Report) -> Result<()> {
    let words = wavewise::words_from_bytes(&files::read(&job.input)?)?;
    let output = wavewise::optimize(&words, options)?;
    if prints_ir && output.passed_through.is_none() {
        files::write(
            &Stream::Standard,
            format!("; {job}\n{}", wavewise::print_ir(&words, options)?).as_bytes(),
        )?;
    }
    let bytes: &[u8] = bytemuck::cast_slice(&output.words);
    if let Some(target) = &job.output {
        files::write(target, bytes)?;
    }
    match output.passed_through {
        Some(reason) => report.copied(job, reason),
        None => report.optimized(size_of_val(&words[..]), bytes.len()),
    }
    Ok(())
}
