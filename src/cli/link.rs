//! `wavewise link`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result};

use super::batch::{self, Batch};
use super::jobs::Job;
use super::pipelines::{self, Pipeline};
use super::record::{Record, Status};
use super::tuning::Tuning;
use super::{cache, collisions, files, threads, wrong_usage};
use crate::Output;

const EXAMPLES: &str = "\
Examples:
  wavewise link lit.vert.spv lit.frag.spv -o linked
  wavewise link --pipelines pipelines.txt -o linked --cache .cache

Each line of FILE has a name and then the modules of one pipeline, which go to FOLDER/NAME.
A linked module works only with the others of its pipeline.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, args_override_self = true)]
pub struct Args {
    /// The stages of one pipeline, in any order
    #[arg(value_name = "MODULE", required_unless_present = "pipelines")]
    modules: Vec<PathBuf>,

    /// Link each pipeline that this file lists
    #[arg(long, value_name = "FILE", conflicts_with = "modules")]
    pipelines: Option<PathBuf>,

    /// Where the outputs go, with their inputs' file names
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,

    #[command(flatten)]
    batch: batch::Flags,

    #[command(flatten)]
    tuning: Tuning,

    #[cfg(feature = "verify")]
    #[command(flatten)]
    gate: super::verify::Gate,
}

/// What one thread keeps from pipeline to pipeline.
struct Linker<'a> {
    batch: &'a Batch,
    #[cfg(feature = "verify")]
    verifier: (&'a super::verify::Gate, crate::verify::Worker),
}

pub fn run(args: &Args) -> ExitCode {
    let pipelines = pipelines::plan(args.pipelines.as_deref(), &args.modules, Some(&args.output))
        .unwrap_or_else(|error| wrong_usage(format_args!("{error:#}")));
    let jobs: Vec<Job> = pipelines.iter().flat_map(|it| it.jobs.clone()).collect();
    let batch = Batch::new(&args.batch, args.tuning.options(), jobs.len());
    collisions::check_linked(&jobs, batch.report_file.as_ref()).unwrap_or_else(|error| wrong_usage(error));
    if pipelines.is_empty() {
        batch.report.say("warning: the file lists no pipelines");
    }
    let start = || Linker {
        batch: &batch,
        #[cfg(feature = "verify")]
        verifier: (&args.gate, args.gate.device.worker()),
    };
    let records: Vec<Record> =
        threads::map(&pipelines, args.batch.jobs, start, Linker::records).into_iter().flatten().collect();
    batch.finish(&records)
}

impl Linker<'_> {
    fn records(&mut self, pipeline: &Pipeline) -> Vec<Record> {
        let (start, name) = (Instant::now(), &pipeline.name);
        let subject = name.as_ref().map_or(String::new(), |name| format!("{name}: "));
        let record = |job| Record { pipeline: name.clone(), ..Record::new(job) };
        let mut records: Vec<Record> = pipeline.jobs.iter().map(record).collect();
        match self.link(pipeline, &mut records) {
            Err(error) => self.batch.fail(&subject, &error, &mut records),
            Ok(modules) => {
                for ((job, (input, output)), record) in pipeline.jobs.iter().zip(modules).zip(&mut records) {
                    self.batch.say_remarks(format_args!("{subject}{job}"), &output);
                    if let Err(error) = self.batch.deliver(job, &input, output, record) {
                        self.batch.fail(&subject, &error, std::slice::from_mut(record));
                    }
                }
            }
        }
        let seconds = start.elapsed().as_secs_f64() / records.len() as f64;
        records.into_iter().map(|record| Record { seconds, ..record }).collect()
    }

    /// Returns each input with its output.
    fn link(&mut self, pipeline: &Pipeline, records: &mut [Record]) -> Result<Vec<(Vec<u32>, Output)>> {
        let read = |job: &Job| files::read_words(&job.input).with_context(|| job.input.argument());
        let inputs = pipeline.jobs.iter().map(read).collect::<Result<Vec<_>>>()?;
        let (modules, options): (Vec<&[u32]>, _) =
            (inputs.iter().map(Vec::as_slice).collect(), &self.batch.options);
        let entry =
            |position| Some(cache::Entry::linked(self.batch.cache.as_ref()?, &modules, position, options));
        let outputs = match (0..modules.len()).map(|it| entry(it)?.read(options)).collect::<Option<Vec<_>>>()
        {
            Some(outputs) => {
                records.iter_mut().for_each(|record| record.status = Status::Cached);
                outputs
            }
            None => {
                let outputs = crate::link(&modules, options).map_err(|error| pipeline.blame(error))?;
                for (position, record) in records.iter_mut().enumerate() {
                    self.batch.remember(
                        &pipeline.jobs[position],
                        entry(position).as_ref(),
                        &outputs[position],
                        record,
                    );
                }
                outputs
            }
        };
        #[cfg(feature = "verify")]
        {
            let (gate, worker) = &mut self.verifier;
            let stages: Vec<_> =
                modules.iter().zip(&outputs).map(|(&input, output)| [input, &output.words]).collect();
            if let Some(reason) = gate.check(worker, &pipeline.jobs, &stages, options)? {
                records.iter_mut().for_each(|record| record.warnings.push(format!("not verified: {reason}")));
                self.batch.report.unverified(pipeline, reason);
            }
        }
        Ok(inputs.into_iter().zip(outputs).collect())
    }
}
