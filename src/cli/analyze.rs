//! `wavewise analyze`.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::jobs::{self, Job};
use super::tuning::Hardware;
use super::{files, json, wrong_usage};
use crate::escape::Escaped;
use crate::{Analysis, AnalysisOptions, Cause, Finding, Position};

const EXAMPLES: &str = "\
Examples:
  wavewise analyze shader.spv
  wavewise analyze --deny-warnings --lints-only build/shaders
  wavewise analyze --dot shader.spv | dot -Tsvg > flow.svg

Compile with `glslang -g` to see files and lines.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A module, `-` for standard input, or a folder
    #[arg(value_name = "FILE", required = true)]
    inputs: Vec<PathBuf>,

    /// Ask what is the same for all vertices of a primitive, not for all lanes of a subgroup
    #[arg(long)]
    vertex: bool,

    /// Print everything as JSON
    #[arg(long)]
    json: bool,

    /// Print the control flow for Graphviz, with divergence in red
    #[arg(long, conflicts_with = "json")]
    dot: bool,

    /// Print only the warnings and notes
    #[arg(long, conflicts_with = "dot")]
    lints_only: bool,

    /// Exit with 1 on a lint about correctness
    #[arg(long)]
    deny_warnings: bool,

    #[command(flatten)]
    hardware: Hardware,
}

pub fn run(args: &Args) -> ExitCode {
    let plan = jobs::plan(&args.inputs, None).unwrap_or_else(|error| wrong_usage(error));
    let options = AnalysisOptions { vertex: args.vertex, assumptions: args.hardware.assume.clone() };
    plan.unreadable.iter().for_each(|error| eprintln!("error: {}", Escaped(error)));
    let (mut has_failed, mut rows) = (!plan.unreadable.is_empty(), Vec::new());
    for job in &plan.jobs {
        match analyze(args, job, &options) {
            Ok(analysis) => {
                has_failed |= args.deny_warnings && analysis.lints.iter().any(|lint| lint.is_warning);
                rows.extend(
                    args.json
                        .then(|| serde_json::json!({ "file": job.input.argument(), "analysis": analysis })),
                );
            }
            Err(error) => {
                eprintln!("error: {job}: {:#}", Escaped(&error));
                rows.push(serde_json::json!({ "file": job.input.argument(), "error": format!("{error:#}") }));
                has_failed = true;
            }
        }
    }
    if args.json {
        has_failed |=
            files::print(&json::text(&serde_json::json!({ "version": 1, "modules": rows }))).is_err();
    }
    if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

fn analyze(args: &Args, job: &Job, options: &AnalysisOptions) -> Result<Analysis> {
    let words = files::read_words(&job.input)?;
    let mut analysis = crate::analyze(&words, options)?;
    if args.lints_only {
        analysis = Analysis { lints: analysis.lints, ..Analysis::default() };
    }
    if args.dot {
        files::print(&crate::draw_divergence(&words, options)?)?;
    } else if !args.json {
        files::print(&text(job, &analysis, args.lints_only)?)?;
    }
    Ok(analysis)
}

fn at(position: Option<&Position>) -> String {
    position.map_or(String::new(), |position| format!(" at {position}"))
}

fn write_causes(text: &mut String, causes: &[Cause]) -> std::fmt::Result {
    causes.iter().try_for_each(|cause| {
        let description = Escaped(&cause.description).to_string();
        let (subject, why) = description.split_at(description.find(": ").unwrap_or(description.len()));
        writeln!(text, "    because of {subject}{}{why}", at(cause.position.as_ref()))
    })
}

fn text(job: &Job, analysis: &Analysis, lints_only: bool) -> Result<String> {
    let mut text = String::new();
    if !lints_only {
        let share = |list: &[Finding]| {
            format!("{} of {}", list.iter().filter(|it| it.is_divergent).count(), list.len())
        };
        let Analysis { branches, loops, values, .. } = analysis;
        writeln!(
            text,
            "{job}: {} branches, {} loops and {} values are divergent",
            share(branches),
            share(loops),
            share(values)
        )?;
        // Where there are names, the temporaries between them would only be noise.
        let has_names = values.iter().any(|value| value.name.is_some());
        for (noun, list) in [("branch on", branches), ("loop", loops), ("value", values)] {
            for finding in list
                .iter()
                .filter(|it| it.is_divergent && (noun != "value" || it.name.is_some() || !has_names))
            {
                let name =
                    finding.name.as_ref().map_or(String::new(), |name| format!(" `{}`", Escaped(name)));
                writeln!(text, "  divergent {noun} %{}{name}{}", finding.id, at(finding.position.as_ref()))?;
                write_causes(&mut text, &finding.why)?;
            }
        }
    }
    for lint in &analysis.lints {
        let place = lint.position.as_ref().map_or(job.to_string(), Position::to_string);
        writeln!(
            text,
            "{place}: {}: {} [{}]",
            if lint.is_warning { "warning" } else { "note" },
            Escaped(&lint.message),
            lint.kind
        )?;
        write_causes(&mut text, &lint.why)?;
    }
    Ok(text)
}
