//! The flags that say how to optimize.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::{Goal, Options, Pass};

#[derive(clap::Args)]
#[command(next_help_heading = "Optimization")]
pub struct Tuning {
    /// Favour speed (the default)
    #[arg(short = 'O', overrides_with = "size")]
    speed: bool,

    /// Favour size; -Os says the same
    #[arg(long, overrides_with = "speed")]
    size: bool,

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

impl Tuning {
    pub fn options(&self) -> Options {
        Options {
            goal: if self.size { Goal::Size } else { Goal::Speed },
            strip_debug: self.strip_debug,
            trim_interface: self.trim_interface,
            fast_math: self.fast_math,
            pass_through: !self.no_pass_through,
            check_ir: self.check_ir,
            disabled: self.disable.clone(),
        }
    }
}

/// The flags that give the same output as `options`.
#[cfg(feature = "verify")]
pub fn flags_for(options: &Options) -> Vec<String> {
    let switches = [
        (options.goal == Goal::Size, "-Os"),
        (options.strip_debug, "--strip-debug"),
        (options.trim_interface, "--trim-interface"),
        (options.fast_math, "--fast-math"),
    ];
    let switches = switches.into_iter().filter(|switch| switch.0).map(|switch| switch.1.to_owned());
    switches.chain(options.disabled.iter().flat_map(|pass| ["--disable".into(), pass.to_string()])).collect()
}
