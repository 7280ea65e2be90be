//! Runs the optimizer over files and folders.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::jobs::{self, Job, Stream};
use super::report::Report;
use super::tuning::Tuning;
use super::{files, threads, wrong_usage};
use crate::{Options, Pass};

#[derive(clap::Args)]
pub struct Args {
    /// A module, `-` for standard input, or a folder whose .spv files are mirrored under OUTPUT
    #[arg(value_name = "INPUT", required_unless_present = "list_passes")]
    inputs: Vec<PathBuf>,

    /// A file, `-` for standard output, or a folder; it may be the input
    #[arg(short, long, value_name = "OUTPUT", required_unless_present_any = ["list_passes", "print_ir"])]
    output: Option<PathBuf>,

    /// Use this many threads [default: all cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// List the passes and exit
    #[arg(long)]
    list_passes: bool,

    /// Print the optimized IR to standard output; -o is then optional
    #[arg(long)]
    print_ir: bool,

    /// Say what the wave-aware passes did, and what stopped them
    #[arg(long)]
    remarks: bool,

    #[command(flatten)]
    tuning: Tuning,

    #[cfg(feature = "verify")]
    #[command(flatten)]
    gate: super::verify::Gate,
}

/// What one thread keeps from file to file.
struct Optimizer<'a> {
    args: &'a Args,
    options: &'a Options,
    report: &'a Report,
    #[cfg(feature = "verify")]
    worker: crate::verify::Worker,
}

pub fn run(args: &Args) -> ExitCode {
    if args.list_passes {
        let lines: String =
            Pass::ALL.iter().map(|pass| format!("{pass:20}{}\n", pass.description())).collect();
        return files::print(&lines).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    let plan = jobs::plan(&args.inputs, args.output.as_deref()).unwrap_or_else(|error| wrong_usage(error));
    if args.print_ir && plan.jobs.iter().any(|job| job.output == Some(Stream::Standard)) {
        wrong_usage("--print-ir and `-o -` cannot both use standard output");
    }
    let (report, options) =
        (Report::new(plan.jobs.len()), Options { remarks: args.remarks, ..args.tuning.options() });
    plan.unreadable.iter().for_each(|error| report.failed(error));
    if plan.jobs.is_empty() && plan.unreadable.is_empty() {
        report.say("warning: the input holds no .spv files");
    }
    let start = || Optimizer {
        args,
        options: &options,
        report: &report,
        #[cfg(feature = "verify")]
        worker: args.gate.device.worker(),
    };
    // One thread keeps the printed modules in order.
    let threads = if args.print_ir { Some(NonZeroUsize::MIN) } else { args.jobs };
    threads::map(&plan.jobs, threads, start, |optimizer, job| {
        optimizer.run(job).unwrap_or_else(|error| report.failed(format_args!("{job}: {error:#}")));
    });
    report.finish()
}

impl Optimizer<'_> {
    fn run(&mut self, job: &Job) -> Result<()> {
        let words = files::read_words(&job.input)?;
        let output = crate::optimize(&words, self.options)?;
        if !output.remarks.is_empty() {
            let lines: Vec<String> = output
                .remarks
                .iter()
                .map(|it| format!("remark: {job}: {} [{}]", it.message, it.pass))
                .collect();
            self.report.say(lines.join("\n"));
        }
        if self.args.print_ir && output.passed_through.is_none() {
            files::print(&format!("; {job}\n{}", crate::print_ir(&words, self.options)?))?;
        }
        #[cfg(feature = "verify")]
        if output.passed_through.is_none()
            && let Some(reason) =
                self.args.gate.check(&mut self.worker, job, [&words, &output.words], self.options)?
        {
            self.report.unverified(job, reason);
        }
        let bytes: &[u8] = bytemuck::cast_slice(&output.words);
        if let Some(target) = &job.output {
            files::write(target, bytes)?;
        }
        match output.passed_through {
            Some(reason) => self.report.copied(job, reason),
            None => self.report.optimized(size_of_val(&words[..]), bytes.len()),
        }
        Ok(())
    }
}
