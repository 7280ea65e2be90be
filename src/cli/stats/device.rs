//! `wavewise stats --device`: has a driver compile each pair of modules.

use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};

use super::machine_code::{MachineCode, Pair};
use super::{Findings, read_pair};
use crate::binary;
use crate::cli::jobs::Job;
use crate::cli::report::Report;
use crate::cli::threads;
use crate::cli::verify::parse_timeout;
use crate::verify::{Backend, DeviceChoice, Worker};

/// As for a module that `verify` has no answer for.
const SOME_LEFT_OUT: u8 = 3;

#[derive(clap::Args)]
#[command(next_help_heading = "Compiling with a driver")]
pub struct Flags {
    /// Also compare the machine code that a Vulkan driver makes: instructions, registers and spills
    #[arg(long)]
    device: bool,

    /// The adapter's number in `verify --list-adapters`, or part of its name
    #[arg(long, value_name = "ADAPTER", requires = "device")]
    adapter: Option<String>,

    /// Give up on a module that takes longer to compile
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = parse_timeout, requires = "device")]
    timeout: Duration,

    /// Use this many device processes [default: all cores]
    #[arg(short, long, value_name = "N", requires = "device")]
    jobs: Option<NonZeroUsize>,
}

impl Flags {
    /// `jobs` are those of the modules that `findings` lists, in their order.
    pub(super) fn add_machine_code(
        &self,
        mut findings: Findings,
        jobs: &[&Job],
        top: usize,
    ) -> Result<Findings> {
        if !self.device {
            return Ok(findings);
        }
        let adapter = self.worker().open_compiler()?;
        let progress = Report::new(jobs.len(), false);
        let measure = |worker: &mut Worker, job: &&Job| {
            let pair = compile_pair(worker, job);
            progress.advance(|| {});
            (job.input.argument(), pair)
        };
        let code = MachineCode { adapter, modules: threads::map(jobs, self.jobs, || self.worker(), measure) };
        let compiled = code.compiled().count();
        progress.close(format_args!("wavewise: {compiled} of {} compiled on both sides", jobs.len()));

        findings.text += &code.text(top);
        code.add_to(&mut findings.json, top);
        if compiled < jobs.len() {
            findings.status = ExitCode::from(SOME_LEFT_OUT);
        }
        Ok(findings)
    }

    fn worker(&self) -> Worker {
        let choice =
            DeviceChoice { backend: Some(Backend::Vulkan), adapter: self.adapter.clone(), via_naga: false };
        Worker::new(choice, self.timeout)
    }
}

/// Reads the files again, so that a large folder is never in memory all at once.
fn compile_pair(worker: &mut Worker, job: &Job) -> Result<Pair> {
    let mut compile = |words: &[u32]| {
        let words = binary::in_native_order(words).into_owned();
        // A driver may make anything of a malformed module, even figures.
        crate::check_readable(&words)?;
        worker.compile(words)
    };
    let [before, after] = read_pair(job)?;
    Pair::new([compile(&before).context("before")?, compile(&after).context("after")?])
}
