//! `wavewise stats`.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde::Serialize;

use super::jobs::{self, Job};
use super::record::Size;
use super::{files, json, pairs, wrong_usage};
use crate::binary::{self, Header};
use crate::escape::Escaped;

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
}

#[derive(Serialize)]
struct Row {
    file: String,
    before: Size,
    after: Size,
}

pub fn run(args: &Args) -> ExitCode {
    let jobs = pairs::pair_up(&args.before, Some(&args.after))
        .unwrap_or_else(|error| wrong_usage(format_args!("{error:#}")));
    let rows: Vec<Row> = jobs
        .iter()
        .filter_map(|job| measure(job).inspect_err(|error| eprintln!("error: {:#}", Escaped(error))).ok())
        .collect();
    let text = match args.json {
        true => Ok(json::text(&serde_json::json!({ "version": 1, "modules": rows }))),
        false => summarize(&rows, args.top),
    };
    if text.and_then(|text| files::print(&text)).is_ok() && rows.len() == jobs.len() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

fn measure(job: &Job) -> Result<Row> {
    let size = |stream: &jobs::Stream| -> Result<Size> {
        let words = files::read_words(stream)?;
        let words = binary::in_native_order(&words);
        Header::read(&words)?;
        binary::instructions(&words).try_for_each(|inst| inst.map(drop))?;
        Ok(Size::of(&words))
    };
    let [before, after] = [&job.input, job.output.as_ref().unwrap_or(&job.input)]
        .map(|stream| size(stream).with_context(|| stream.argument()));
    Ok(Row { file: job.input.argument(), before: before?, after: after? })
}

fn change(before: usize, after: usize) -> String {
    format!("{before} -> {after} ({:+.1}%)", (after as f64 - before as f64) / before.max(1) as f64 * 100.0)
}

fn summarize(rows: &[Row], top: usize) -> Result<String> {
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
