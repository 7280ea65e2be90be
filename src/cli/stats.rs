//! `wavewise stats`.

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
}

#[derive(Serialize)]
struct Row {
    file: String,
    before: Size,
    after: Size,
}

pub fn run(args: &Args) -> ExitCode {
    let jobs = pairs::pair_up(&args.before, Some(&args.after), &args.extensions)
        .unwrap_or_else(|error| wrong_usage(format_args!("{error:#}")));
    match compare(args, &jobs).inspect_err(complain) {
        Ok(count) if count == jobs.len() => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}

fn complain(error: &anyhow::Error) {
    eprintln!("error: {:#}", Escaped(error));
}

/// Returns how many pairs could be read.
fn compare(args: &Args, jobs: &[Job]) -> Result<usize> {
    let (mut rows, mut archives) = (Vec::new(), [archive()?, archive()?]);
    for job in jobs {
        let Ok(pair) = read_pair(job).inspect_err(complain) else { continue };
        archives
            .iter_mut()
            .zip(&pair)
            .try_for_each(|(archive, words)| archive.write_all(bytemuck::cast_slice(words)))?;
        rows.push(Row { file: job.input.argument(), before: Size::of(&pair[0]), after: Size::of(&pair[1]) });
    }
    let [before, after] = archives.map(|archive| archive.finish().map(|bytes| bytes.len()));
    let compressed = [before?, after?];
    let sizes = serde_json::json!({ "before": compressed[0], "after": compressed[1] });
    files::print(&match args.json {
        true => json::text(&serde_json::json!({ "version": 1, "modules": rows, "compressed": sizes })),
        false => summarize(&rows, compressed, args.top)?,
    })?;
    Ok(rows.len())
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

fn change(before: usize, after: usize) -> String {
    format!("{before} -> {after} ({:+.1}%)", (after as f64 - before as f64) / before.max(1) as f64 * 100.0)
}

fn summarize(rows: &[Row], compressed: [usize; 2], top: usize) -> Result<String> {
    let mut text = format!("modules: {}\n", rows.len());
    for (name, figure) in
        [("bytes", (|size| size.bytes) as fn(Size) -> usize), ("instructions", |size| size.instructions)]
    {
        let pairs = || rows.iter().map(|row| (figure(row.before), figure(row.after)));
        let (helped, hurt) = (
            pairs().filter(|(before, after)| after < before).count(),
            pairs().filter(|(before, after)| after > before).count(),
        );
        let total = change(pairs().map(|pair| pair.0).sum(), pairs().map(|pair| pair.1).sum());
        writeln!(
            text,
            "{name}: {total}; {helped} helped, {hurt} hurt, {} unchanged",
            rows.len() - helped - hurt
        )?;
    }
    writeln!(text, "bytes in one zstd archive: {}", change(compressed[0], compressed[1]))?;
    for (heading, sign) in [("most helped", 1), ("most hurt", -1)] {
        let gain = |row: &Row| sign * (row.before.instructions as i64 - row.after.instructions as i64);
        let mut changed: Vec<&Row> = rows.iter().filter(|row| gain(row) > 0).collect();
        changed.sort_by_key(|row| -gain(row));
        for (position, row) in changed.into_iter().take(top).enumerate() {
            if position == 0 {
                writeln!(text, "{heading}, in instructions:")?;
            }
            writeln!(
                text,
                "  {}  {}",
                change(row.before.instructions, row.after.instructions),
                Escaped(&row.file)
            )?;
        }
    }
    Ok(text)
}
