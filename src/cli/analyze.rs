//! `wavewise analyze`.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use spirv::Op;

use super::jobs::{self, Job};
use super::tuning::Hardware;
use super::{files, json, sarif, wrong_usage};
use crate::escape::Escaped;
use crate::{Analysis, AnalysisOptions, Cause, Error, Finding, LintKind, Position, binary};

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

    /// Leave out a lint; repeat it, or separate names with commas
    #[arg(long, value_name = "LINT", value_delimiter = ',', value_parser = lint_parser())]
    allow: Vec<LintKind>,

    /// Print the lints as SARIF, for a code host or an editor
    #[arg(long, conflicts_with_all = ["json", "dot"])]
    sarif: bool,

    /// Print no summary
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    extensions: jobs::Extensions,

    #[command(flatten)]
    hardware: Hardware,
}

fn lint_parser() -> impl TypedValueParser<Value = LintKind> {
    PossibleValuesParser::new(LintKind::ALL.iter().map(|it| it.name()))
        .try_map(|name| name.parse::<LintKind>())
}

pub fn run(args: &Args) -> ExitCode {
    let mut plan =
        jobs::plan(&args.inputs, None, &args.extensions).unwrap_or_else(|error| wrong_usage(error));
    let options = AnalysisOptions { vertex: args.vertex, assumptions: args.hardware.assume.clone() };
    // A build that checks nothing must not pass for one that found nothing.
    if plan.jobs.is_empty() && plan.unreadable.is_empty() {
        plan.unreadable.push(anyhow!("the input holds no {} files", args.extensions));
    }
    plan.unreadable.iter().for_each(|error| eprintln!("error: {}", Escaped(error)));
    let mut errors: Vec<String> = plan.unreadable.iter().map(|error| error.to_string()).collect();
    let (mut rows, mut lints, mut count) = (Vec::new(), Vec::new(), 0);
    for job in &plan.jobs {
        let file = job.input.argument();
        match analyze(args, job, &options) {
            Ok(analysis) => {
                rows.extend(args.json.then(|| serde_json::json!({ "file": file, "analysis": analysis })));
                lints.extend(analysis.lints.into_iter().map(|lint| (file.clone(), lint)));
                count += 1;
            }
            Err(error) => {
                eprintln!("error: {job}: {:#}", Escaped(&error));
                errors.push(format!("{file}: {error:#}"));
                rows.push(serde_json::json!({ "file": file, "error": format!("{error:#}") }));
            }
        }
    }
    let document = match (args.json, args.sarif) {
        (true, _) => Some(serde_json::json!({ "version": 1, "modules": rows })),
        (_, true) => Some(sarif::log(&lints, &errors)),
        _ => None,
    };
    let is_printed = document.is_none_or(|it| files::print(&json::text(&it)).is_ok());
    let warnings = lints.iter().filter(|it| it.1.is_warning).count();
    if !args.quiet {
        let [modules, warnings, notes, errors] = [
            (count, "module"),
            (warnings, "warning"),
            (lints.len() - warnings, "note"),
            (errors.len(), "error"),
        ]
        .map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
        eprintln!("wavewise: {modules} analyzed, {warnings}, {notes}, {errors}");
    }
    let is_denied = args.deny_warnings && warnings > 0;
    if is_printed && errors.is_empty() && !is_denied { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// A data graph has no lanes, and so nothing to find.
fn is_data_graph(words: &[u32]) -> bool {
    let words = binary::in_native_order(words);
    let has = |op: Op| binary::instructions(&words).map_while(Result::ok).any(|it| it.opcode == op as u32);
    has(Op::GraphEntryPointARM) && !has(Op::EntryPoint)
}

fn analyze(args: &Args, job: &Job, options: &AnalysisOptions) -> Result<Analysis> {
    let words = files::read_words(&job.input)?;
    let mut analysis = match crate::analyze(&words, options) {
        Err(Error::Unsupported { .. }) if is_data_graph(&words) => return Ok(Analysis::default()),
        outcome => outcome?,
    };
    analysis.lints.retain(|lint| !args.allow.contains(&lint.kind));
    if args.lints_only {
        analysis = Analysis { lints: analysis.lints, ..Analysis::default() };
    }
    if args.dot {
        files::print(&crate::draw_divergence(&words, options)?)?;
    } else if !args.json && !args.sarif {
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
