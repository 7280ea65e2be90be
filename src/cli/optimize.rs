//! Runs the optimizer over files and folders.

use std::cell::RefCell;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, bail};

use super::jobs::{self, Extensions, Job, Stream};
use super::record::{Record, Size, Status};
use super::report::{Advised, Report};
use super::tuning::Tuning;
use super::{cache, collisions, files, json, threads, wrong_usage};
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

    /// Use this many threads [default: all cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// List the passes and exit
    #[arg(long)]
    list_passes: bool,

    /// Print the optimized IR to standard output; -o is then optional
    #[arg(long)]
    print_ir: bool,

    /// Print the IR each time that this pass has run, or after `all`; repeat it for more
    #[arg(long, value_name = "PASS", value_delimiter = ',', value_parser = Step::choices(), hide_possible_values = true)]
    print_after: Vec<String>,

    /// Reuse outputs from this folder, and add to it; it may be shared
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,

    /// Write each module's sizes, time, passes and warnings to this file, as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,

    /// Print only warnings and errors
    #[arg(short, long)]
    quiet: bool,

    /// Say what the wave-aware passes did, and what stopped them
    #[arg(long)]
    remarks: bool,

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
    report: &'a Report,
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
    let report_file = args.report.as_deref().map(Stream::named);
    collisions::check(&plan.jobs, report_file.as_ref()).unwrap_or_else(|error| wrong_usage(error));
    let (report, options) = (
        Report::new(plan.jobs.len(), args.quiet),
        Options { remarks: args.remarks, ..args.tuning.options() },
    );
    plan.unreadable.iter().for_each(|error| report.failed(error));
    if plan.jobs.is_empty() && plan.unreadable.is_empty() {
        report.say(format_args!("warning: the input holds no {} files", args.extensions));
    }
    let start = || Optimizer {
        args,
        options: &options,
        report: &report,
        is_only_module: plan.jobs.len() == 1,
        #[cfg(feature = "verify")]
        worker: args.gate.device.worker(),
    };
    // One thread keeps the printed modules in order.
    let threads = if printing.is_some() { Some(NonZeroUsize::MIN) } else { args.jobs };
    let records = threads::map(&plan.jobs, threads, start, Optimizer::record);
    let mut done = records.iter().filter(|record| record.status != Status::Failed).peekable();
    for wanted in done.peek().map(|first| first.unmatched.clone()).unwrap_or_default() {
        if done.clone().all(|record| record.unmatched.contains(&wanted)) {
            report.say(format_args!("warning: no module has the specialization constant of {wanted}"));
        }
    }
    if let Some(file) = &report_file {
        let contents =
            serde_json::json!({ "version": 1, "wavewise": env!("CARGO_PKG_VERSION"), "modules": records });
        files::write(file, json::text(&contents).as_bytes())
            .unwrap_or_else(|error| report.failed(format_args!("{error:#}")));
    }
    report.finish()
}

impl Optimizer<'_> {
    fn record(&mut self, job: &Job) -> Record {
        let (start, output) = (Instant::now(), job.output.as_ref().map(Stream::argument));
        let mut record = Record { input: job.input.argument(), output, ..Record::default() };
        if let Err(error) = self.run(job, &mut record) {
            let advice = error.downcast_ref::<Advised>().map(|it| format!("  {}", it.advice));
            self.report.failed_with_advice(format_args!("{job}: {error:#}"), advice.clone());
            let advice = advice.map_or(String::new(), |line| format!("\n{line}"));
            (record.status, record.error) = (Status::Failed, Some(format!("{error:#}{advice}")));
        }
        Record { seconds: start.elapsed().as_secs_f64(), ..record }
    }

    fn optimize(&self, job: &Job, words: &[u32], record: &mut Record) -> Result<Output> {
        // An entry holds no remarks.
        let folder = self.args.cache.as_ref().filter(|_| !self.options.remarks);
        let entry = folder.map(|folder| cache::Entry::new(folder, words, self.options));
        if let Some(output) = entry.as_ref().and_then(|entry| entry.read(self.options)) {
            record.status = Status::Cached;
            return Ok(output);
        }
        let output = crate::optimize(words, self.options)?;
        record.status = if output.passed_through.is_some() { Status::Copied } else { Status::Optimized };
        if let Some(Err(error)) = entry
            .filter(|_| record.status == Status::Optimized)
            .map(|entry| entry.write(&output, self.options))
        {
            self.report.say(format_args!("warning: {job}: not cached: {error:#}"));
            record.warnings.push(format!("not cached: {error:#}"));
        }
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
        self.report.say_together(
            output.remarks.iter().map(|it| format!("remark: {job}: {} [{}]", it.message, it.pass)),
        );
        if self.args.print_ir && output.passed_through.is_none() {
            files::print(&format!("; {job}\n{}", crate::print_ir(&words, self.options)?))?;
        }
        #[cfg(feature = "verify")]
        if output.passed_through.is_none()
            && let Some(reason) =
                self.args.gate.check(&mut self.worker, job, [&words, &output.words], self.options)?
        {
            record.warnings.push(format!("not verified: {reason}"));
            self.report.unverified(job, reason);
        }
        let bytes: &[u8] = bytemuck::cast_slice(&output.words);
        if let Some(target) = &job.output
            && files::write_output(target, bytes)? == files::Written::OverReadOnly
        {
            let warning = format!("{} is read-only, and was replaced all the same", target.argument());
            self.report.say(format_args!("warning: {warning}"));
            record.warnings.push(warning);
        }
        match &output.passed_through {
            Some(reason) => self.report.copied(job, reason),
            None => {
                self.report.optimized(size_of_val(&words[..]), bytes.len(), record.status == Status::Cached)
            }
        }
        if self.args.report.is_some() {
            (record.before, record.after) = (Some(Size::of(&words)), Some(Size::of(&output.words)));
            record.hash = Some(blake3::hash(bytes).to_string());
            record.passes = output.changes.iter().map(|&(pass, count)| (pass.name(), count)).collect();
            record.warnings.extend(output.passed_through.map(|reason| format!("copied unchanged: {reason}")));
            record.remarks = output.remarks;
        }
        record.unmatched = output.unmatched;
        Ok(())
    }
}
