//! `wavewise stats`.

mod changes;
#[cfg(feature = "verify")]
mod device;
#[cfg(feature = "verify")]
mod machine_code;

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde::Serialize;

use super::jobs::{self, Job};
use super::record::Size;
use super::{files, json, pairs, wrong_usage};
use crate::binary::{self, Header};
use crate::escape::Escaped;
use changes::{Changes, change};

/// Higher ones give a little less, and take many times as long.
const COMPRESSION_LEVEL: i32 = 9;

#[derive(clap::Args)]
pub struct Args {
    /// A module or a folder
    before: PathBuf,

    /// The module or folder to compare it with
    after: PathBuf,

    /// How many of the largest changes to list, each way
    #[arg(long, value_name = "N", default_value_t = 5)]
    top: usize,

    /// Print every module's figures as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    extensions: jobs::Extensions,

    #[cfg(feature = "verify")]
    #[command(flatten)]
    device: device::Flags,
}

#[derive(Serialize)]
struct Row {
    file: String,
    before: Size,
    after: Size,
}

/// What there is to say of the pairs that could be read.
struct Findings {
    text: String,
    json: serde_json::Value,
    status: ExitCode,
}

pub fn run(args: &Args) -> ExitCode {
    let jobs = pairs::pair_up(&args.before, Some(&args.after), &args.extensions)
        .unwrap_or_else(|error| wrong_usage(format_args!("{error:#}")));
    compare(args, &jobs).inspect_err(complain).unwrap_or(ExitCode::FAILURE)
}

fn complain(error: &anyhow::Error) {
    eprintln!("error: {:#}", Escaped(error));
}

fn compare(args: &Args, jobs: &[Job]) -> Result<ExitCode> {
    let (mut rows, mut archives) = (Vec::new(), [archive()?, archive()?]);
    let mut readable = Vec::new();
    for job in jobs {
        let Ok(pair) = read_pair(job).inspect_err(complain) else { continue };
        archives
            .iter_mut()
            .zip(&pair)
            .try_for_each(|(archive, words)| archive.write_all(bytemuck::cast_slice(words)))?;
        rows.push(Row { file: job.input.argument(), before: Size::of(&pair[0]), after: Size::of(&pair[1]) });
        readable.push(job);
    }
    let [before, after] = archives.map(|archive| archive.finish().map(|bytes| bytes.len()));
    let compressed = [before?, after?];
    let sizes = serde_json::json!({ "before": compressed[0], "after": compressed[1] });
    let findings = Findings {
        text: summarize(&rows, compressed, args.top)?,
        json: serde_json::json!({ "version": 1, "modules": rows, "compressed": sizes }),
        status: ExitCode::SUCCESS,
    };
    #[cfg(feature = "verify")]
    let findings = args.device.add_machine_code(findings, &readable, args.top)?;
    files::print(&if args.json { json::text(&findings.json) } else { findings.text })?;
    Ok(if readable.len() == jobs.len() { findings.status } else { ExitCode::FAILURE })
}

/// Permutations of one shader may lie far apart, so it looks back 128 MiB.
fn archive() -> Result<zstd::Encoder<'static, Vec<u8>>> {
    let mut encoder = zstd::Encoder::new(Vec::new(), COMPRESSION_LEVEL)?;
    encoder.long_distance_matching(true)?;
    Ok(encoder)
}

fn read_pair(job: &Job) -> Result<[Vec<u32>; 2]> {
    let read = |stream: &jobs::Stream| -> Result<Vec<u32>> {
        let words = files::read_words(stream)?;
        let native = binary::in_native_order(&words);
        Header::read(&native)?;
        binary::instructions(&native).try_for_each(|inst| inst.map(drop))?;
        Ok(words)
    };
    let [before, after] = [&job.input, job.output.as_ref().unwrap_or(&job.input)]
        .map(|stream| read(stream).with_context(|| stream.argument()));
    Ok([before?, after?])
}

fn summarize(rows: &[Row], compressed: [usize; 2], top: usize) -> Result<String> {
    let changes = |figure: fn(Size) -> usize| -> Changes {
        rows.iter()
            .map(|row| (&row.file[..], [row.before, row.after].map(|size| figure(size) as u64)))
            .collect()
    };
    let (bytes, instructions) = (changes(|size| size.bytes), changes(|size| size.instructions));
    let mut text = format!("modules: {}\n", rows.len());
    writeln!(text, "bytes: {}", bytes.total())?;
    writeln!(text, "instructions: {}", instructions.total())?;
    writeln!(text, "bytes in one zstd archive: {}", change(compressed.map(|size| size as u64)))?;
    Ok(text + &instructions.extremes("instructions", top))
}
