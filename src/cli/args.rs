//! The command line's grammar.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Parser;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use wavewise::{Goal, Options, Pass};

const EXAMPLES: &str = "\
Examples:
  wavewise shader.spv -o shader.opt.spv
  wavewise -Os --strip-debug build/shaders -o dist/shaders
  wavewise build/shaders -o build/shaders

Exit status: 0 on success, 1 if any file failed, 2 on wrong usage.";

/// Optimizes SPIR-V shaders without changing their results or their interface.
#[derive(Parser)]
#[command(name = "wavewise", version, after_help = EXAMPLES, args_override_self = true)]
#[command(override_usage = "wavewise [-O | -Os] [OPTIONS] INPUT... -o OUTPUT")]
pub struct Args {
    /// A module, `-` for standard input, or a folder whose .spv files are mirrored under OUTPUT
    #[arg(value_name = "INPUT", required_unless_present = "list_passes")]
    pub inputs: Vec<PathBuf>,

    /// A file, `-` for standard output, or a folder; it may be the input
    #[arg(short, long, value_name = "OUTPUT", required_unless_present_any = ["list_passes", "print_ir"])]
    pub output: Option<PathBuf>,

    /// Favour speed (the default)
    #[arg(short = 'O', overrides_with = "size")]
    speed: bool,

    /// Favour size; -Os says the same
    #[arg(long, overrides_with = "speed")]
    size: bool,

    /// Use this many threads [default: all cores]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,

    /// Remove names, source text, lines and debug information
    #[arg(long)]
    strip_debug: bool,

    /// Remove unused resources, inputs, specialization constants and block members
    #[arg(long)]
    trim_interface: bool,

    /// Regroup float arithmetic, and ignore NaN, infinity and the sign of zero
    #[arg(long)]
    fast_math: bool,

    /// Switch a pass off; repeat it, or separate names with commas
    #[arg(long, value_name = "PASS", value_delimiter = ',', value_parser = pass_parser(), hide_possible_values = true)]
    disable: Vec<Pass>,

    /// List the passes and exit
    #[arg(long)]
    pub list_passes: bool,

    /// Print the optimized IR to standard output; -o is then optional
    #[arg(long)]
    pub print_ir: bool,

    /// Verify the IR after every pass
    #[arg(long)]
    check_ir: bool,

    /// Fail on a module that wavewise does not understand, rather than copy it
    #[arg(long)]
    no_pass_through: bool,
}

fn pass_parser() -> impl TypedValueParser<Value = Pass> {
    PossibleValuesParser::new(Pass::ALL.iter().map(|pass| pass.name())).try_map(|name| name.parse::<Pass>())
}

impl Args {
    /// Exits with a message on wrong usage.
    pub fn from_command_line() -> Self {
        // clap would read `-Os` as two flags.
        let mut is_option = true;
        Self::parse_from(std::env::args_os().map(|arg| {
            is_option &= arg != "--";
            if is_option && arg == "-Os" { "--size".into() } else { arg }
        }))
    }

    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.goal = if self.size { Goal::Size } else { Goal::Speed };
        options.strip_debug = self.strip_debug;
        options.trim_interface = self.trim_interface;
        options.fast_math = self.fast_math;
        options.pass_through = !self.no_pass_through;
        options.check_ir = self.check_ir;
        options.disabled.clone_from(&self.disable);
        options
    }
}
