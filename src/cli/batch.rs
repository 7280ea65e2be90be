//! What optimizing and linking share: the flags about a batch, and what becomes of each output.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::jobs::{Job, Stream};
use super::record::{Record, Size, Status};
use super::report::{Advised, Report};
use super::{cache, files, json};
use crate::{Options, Output};

#[derive(clap::Args)]
pub struct Flags {
    /// Use this many threads [default: all cores]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,

    /// Reuse outputs from this folder, and add to it; it may be shared
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,

    /// Write each module's sizes, time, passes and warnings to this file, as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,

    /// Print only warnings and errors
    #[arg(short, long)]
    quiet: bool,

    /// Say what the wave-aware passes and linking did, and what stopped them
    #[arg(long)]
    remarks: bool,
}

pub struct Batch {
    pub options: Options,
    pub report: Report,
    pub report_file: Option<Stream>,
    pub cache: Option<PathBuf>,
}

impl Batch {
    pub fn new(flags: &Flags, options: Options, modules: usize) -> Self {
        Self {
            options: Options { remarks: flags.remarks, ..options },
            report: Report::new(modules, flags.quiet),
            report_file: flags.report.as_deref().map(Stream::named),
            // An entry holds no remarks.
            cache: flags.cache.clone().filter(|_| !flags.remarks),
        }
    }

    /// Notes how a new output came about, and keeps it in the cache.
    pub fn remember(&self, job: &Job, entry: Option<&cache::Entry>, output: &Output, record: &mut Record) {
        record.status = if output.passed_through.is_some() { Status::Copied } else { Status::Optimized };
        let entry = entry.filter(|_| record.status == Status::Optimized);
        if let Some(Err(error)) = entry.map(|entry| entry.write(output, &self.options)) {
            self.report.say(format_args!("warning: {job}: not cached: {error:#}"));
            record.warnings.push(format!("not cached: {error:#}"));
        }
    }

    pub fn say_remarks(&self, name: impl std::fmt::Display, output: &Output) {
        self.report.say_together(
            output.remarks.iter().map(|it| format!("remark: {name}: {} [{}]", it.message, it.pass)),
        );
    }

    /// Writes an output, and counts it.
    pub fn deliver(&self, job: &Job, input: &[u32], output: Output, record: &mut Record) -> Result<()> {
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
            None => self.report.optimized(size_of_val(input), bytes.len(), record.status == Status::Cached),
        }
        if self.report_file.is_some() {
            (record.before, record.after) = (Some(Size::of(input)), Some(Size::of(&output.words)));
            record.hash = Some(blake3::hash(bytes).to_string());
            record.passes = output.changes.iter().map(|&(pass, count)| (pass.name(), count)).collect();
            record.warnings.extend(output.passed_through.map(|reason| format!("copied unchanged: {reason}")));
            record.remarks = output.remarks;
        }
        record.unmatched = output.unmatched;
        Ok(())
    }

    /// One message stands for all these modules.
    pub fn fail(&self, subject: &str, error: &anyhow::Error, records: &mut [Record]) {
        let advice = error.downcast_ref::<Advised>().map(|it| format!("  {}", it.advice));
        self.report.failed_with_advice(format_args!("{subject}{error:#}"), advice.clone(), records.len());
        let advice = advice.map_or(String::new(), |line| format!("\n{line}"));
        for record in records {
            (record.status, record.error) = (Status::Failed, Some(format!("{error:#}{advice}")));
        }
    }

    pub fn finish(self, records: &[Record]) -> ExitCode {
        let mut done = records.iter().filter(|record| record.status != Status::Failed).peekable();
        for wanted in done.peek().map(|first| first.unmatched.clone()).unwrap_or_default() {
            if done.clone().all(|record| record.unmatched.contains(&wanted)) {
                self.report
                    .say(format_args!("warning: no module has the specialization constant of {wanted}"));
            }
        }
        if let Some(file) = &self.report_file {
            let contents = serde_json::json!({ "version": 1, "wavewise": env!("CARGO_PKG_VERSION"), "modules": records });
            files::write(file, json::text(&contents).as_bytes())
                .unwrap_or_else(|error| self.report.failed(format_args!("{error:#}")));
        }
        self.report.finish()
    }
}
