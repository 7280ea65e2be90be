//! Runs the optimizer over files and folders.

use std::cell::RefCell;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, bail};

use super::batch::{self, Batch};
use super::jobs::{self, Extensions, Job, Stream};
use super::record::{Record, Status};
use super::tuning::Tuning;
use super::{cache, collisions, files, threads, wrong_usage};
use crate::guard::guarded;
use crate::pipeline::{self, Step, Watch};
use crate::{Options, Output, Pass};

#[derive(clap::Args)]
pub struct Args {
    /// A module, `-` for standard input, or a folder whose .spv files are mirrored under OUTPUT
    #[arg(value_name = "INPUT", required_unless_present = "list_passes")]
    inputs: Vec<PathBuf>,

    /// A file, `-` for standard output, or a folder; it may be the input
    #[arg(short, long, value_name = "OUTPUT", required_unless_present_any = ["list_passes", "print_ir", "print_after"])]
    output: Option<PathBuf>,

    /// List the passes and exit
    #[arg(long)]
    list_passes: bool,

    /// Print the optimized IR to standard output; -o is then optional
    #[arg(long)]
    print_ir: bool,

    /// Print the IR each time that this pass has run, or after `all`; repeat it for more
    #[arg(long, value_name = "PASS", value_delimiter = ',', value_parser = Step::choices(), hide_possible_values = true)]
    print_after: Vec<String>,

    #[command(flatten)]
    batch: batch::Flags,

    #[command(flatten)]
    extensions: Extensions,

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
    batch: &'a Batch,
    is_only_module: bool,
    #[cfg(feature = "verify")]
    worker: crate::verify::Worker,
}

pub fn run(args: &Args) -> ExitCode {
    if args.list_passes {
        let lines: String =
            Pass::ALL.iter().map(|pass| format!("{pass:20}{}\n", pass.description())).collect();
        return files::print(&lines).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    let plan = jobs::plan(&args.inputs, args.output.as_deref(), &args.extensions)
        .unwrap_or_else(|error| wrong_usage(error));
    let printing =
        args.print_ir.then_some("--print-ir").or(args.print_after.first().map(|_| "--print-after"));
    if let Some(flag) = printing.filter(|_| plan.jobs.iter().any(|job| job.output == Some(Stream::Standard)))
    {
        wrong_usage(format_args!("{flag} and `-o -` cannot both use standard output"));
    }
    let batch = Batch::new(&args.batch, args.tuning.options(), plan.jobs.len());
    collisions::check(&plan.jobs, batch.report_file.as_ref()).unwrap_or_else(|error| wrong_usage(error));
    plan.unreadable.iter().for_each(|error| batch.report.failed(error));
    if plan.jobs.is_empty() && plan.unreadable.is_empty() {
        batch.report.say(format_args!("warning: the input holds no {} files", args.extensions));
    }
    let start = || Optimizer {
        args,
        options: &batch.options,
        batch: &batch,
        is_only_module: plan.jobs.len() == 1,
        #[cfg(feature = "verify")]
        worker: args.gate.device.worker(),
    };
    // One thread keeps the printed modules in order.
    let threads = if printing.is_some() { Some(NonZeroUsize::MIN) } else { args.batch.jobs };
    let records = threads::map(&plan.jobs, threads, start, Optimizer::record);
    batch.finish(&records)
}

impl Optimizer<'_> {
    fn record(&mut self, job: &Job) -> Record {
        let (start, mut record) = (Instant::now(), Record::new(job));
        if let Err(error) = self.run(job, &mut record) {
            self.batch.fail(&format!("{job}: "), &error, std::slice::from_mut(&mut record));
        }
        Record { seconds: start.elapsed().as_secs_f64(), ..record }
    }

    fn optimize(&self, job: &Job, words: &[u32], record: &mut Record) -> Result<Output> {
        let entry = self.batch.cache.as_ref().map(|folder| cache::Entry::new(folder, words, self.options));
        if let Some(output) = entry.as_ref().and_then(|entry| entry.read(self.options)) {
            record.status = Status::Cached;
            return Ok(output);
        }
        let output = crate::optimize(words, self.options)?;
        self.batch.remember(job, entry.as_ref(), &output, record);
        Ok(output)
    }

    /// A run of its own, ahead of the real one, so that the steps before a fault are shown too.
    fn print_steps(&self, words: &[u32]) -> Result<()> {
        let printed = RefCell::new(Ok(()));
        let show = |text: String| {
            if let Err(error) = files::print(&text) {
                *printed.borrow_mut() = Err(error);
            }
        };
        let watch = Watch { names: &self.args.print_after, show: &show };
        // The real run reports any error.
        _ = guarded(words, |words| pipeline::run(words, self.options, Some(watch)).map(drop));
        printed.into_inner()
    }

    fn run(&mut self, job: &Job, record: &mut Record) -> Result<()> {
        let words = files::read_words(&job.input)?;
        if !self.args.print_after.is_empty() {
            files::print(&format!("; {job}\n"))?;
            self.print_steps(&words)?;
        }
        let output = self.optimize(job, &words, record)?;
        if let Some(wanted) = output
            .unmatched
            .iter()
            .find(|it| self.is_only_module && self.options.specializations.contains(it))
        {
            bail!("it has no specialization constant for {}={}", wanted.constant, wanted.value);
        }
        self.batch.say_remarks(job, &output);
        if self.args.print_ir && output.passed_through.is_none() {
            files::print(&format!("; {job}\n{}", crate::print_ir(&words, self.options)?))?;
        }
        #[cfg(feature = "verify")]
        if output.passed_through.is_none()
            && let Some(reason) = self.args.gate.check(
                &mut self.worker,
                std::slice::from_ref(job),
                &[[&words, &output.words]],
                self.options,
            )?
        {
            record.warnings.push(format!("not verified: {reason}"));
            self.batch.report.unverified(job, reason);
        }
        self.batch.deliver(job, &words, output, record)
    }
}
