//! The `wavewise` command.

mod aliases;
mod analyze;
mod arguments;
mod batch;
mod cache;
mod collisions;
mod devices;
mod files;
mod jobs;
mod json;
mod link;
mod optimize;
mod pairs;
mod pipelines;
mod record;
mod report;
mod sarif;
mod stats;
mod threads;
mod tuning;
#[cfg(feature = "verify")]
mod verify;
mod wildcards;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};

use crate::escape::Escaped;
use crate::options::spirv_opt;

const EXAMPLES: &str = "\
Examples:
  wavewise shader.spv -o shader.opt.spv
  wavewise -Os --strip-debug build/shaders -o dist/shaders
  wavewise --cache .cache --report report.json @shaders.rsp -o dist/shaders
  wavewise --specialize USE_FOG=false --specialize 3=64 uber.spv -o variant.spv
  wavewise link lit.vert.spv lit.frag.spv -o linked
  wavewise verify build/shaders dist/shaders

@FILE reads more arguments from a file. spirv-opt's flags work too.

Exit status: 0 on success, 1 if any file failed, 2 on wrong usage,
3 if --verify had no answer for some file.";

/// Optimizes SPIR-V shaders without changing their results or their interface.
#[derive(Parser)]
#[command(name = "wavewise", version, after_help = EXAMPLES, args_override_self = true)]
#[command(override_usage = "wavewise [-O | -Os] [OPTIONS] INPUT... -o OUTPUT\n       wavewise COMMAND ...")]
#[command(
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    disable_help_subcommand = true
)]
struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    optimize: optimize::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Optimize the stages of a pipeline together, and remove and pack their varyings
    Link(link::Args),
    /// Say which branches, loops and values are divergent, why, and where that is a mistake
    Analyze(analyze::Args),
    /// Compare the sizes of two modules, or of two folders
    Stats(stats::Args),
    /// Print a script that completes wavewise's flags in a shell
    Completions { shell: clap_complete::Shell },
    /// Run the original and the optimized shader on a device, and compare what they write
    #[cfg(feature = "verify")]
    Verify(verify::Args),
}

/// Runs the `wavewise` command with the arguments of this process. It is not part of the library's API.
pub fn run() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    #[cfg(feature = "verify")]
    if arguments.get(1).is_some_and(|first| first == crate::verify::WORKER_ARGUMENT) {
        crate::verify::serve();
    }
    let arguments = arguments::expand(arguments)
        .and_then(|arguments| Ok(spirv_opt::translate(arguments)?))
        .unwrap_or_else(|error| wrong_usage(format_args!("{error:#}")));
    let line = parse(&arguments);
    // The library turns a panic into an error that names the file.
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| {}));
    }
    match line.command {
        None => optimize::run(&line.optimize),
        Some(Command::Link(args)) => link::run(&args),
        Some(Command::Stats(args)) => stats::run(&args),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut CommandLine::command(), "wavewise", &mut script);
            files::write(&jobs::Stream::Standard, &script).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
        }
        Some(Command::Analyze(args)) => analyze::run(&args),
        #[cfg(feature = "verify")]
        Some(Command::Verify(args)) => verify::run(&args),
    }
}

fn parse(arguments: &[OsString]) -> CommandLine {
    CommandLine::try_parse_from(arguments).unwrap_or_else(|error| {
        // clap quotes arguments as they are, so let it find the same fault in escaped ones.
        let escaped = arguments.iter().map(|argument| Escaped(argument.display()).to_string());
        match CommandLine::try_parse_from(escaped) {
            Err(harmless) if harmless.kind() == error.kind() => harmless.exit(),
            _ => wrong_usage(
                error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: "),
            ),
        }
    })
}

fn wrong_usage(message: impl std::fmt::Display) -> ! {
    CommandLine::command().error(ErrorKind::ArgumentConflict, Escaped(message)).exit()
}
