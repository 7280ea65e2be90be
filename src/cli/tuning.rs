//! The flags that say how to optimize.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::{Assumption, Goal, Options, Pass, Specialization};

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

    /// Remove NonSemantic instructions, debugPrintf included, and HLSL reflection decorations
    #[arg(long, alias = "strip-reflect")]
    strip_nonsemantic: bool,

    /// Bake in a specialization constant, by id or name; repeat it for more
    #[arg(long, value_name = "ID=VALUE")]
    specialize: Vec<Specialization>,

    /// Change a specialization constant's default, and leave it open
    #[arg(long, value_name = "ID=VALUE")]
    set_default: Vec<Specialization>,

    /// Bake in every specialization constant
    #[arg(long)]
    freeze_spec_const: bool,

    /// Write zero instead of OpUndef, for drivers that fail on it
    #[arg(long)]
    no_undef: bool,

    /// Inline every call, whatever it costs
    #[arg(long)]
    inline_all: bool,

    /// Remove unused resources, inputs, specialization constants and block members
    #[arg(long)]
    trim_interface: bool,

    /// Regroup float arithmetic, and ignore NaN, infinity and the sign of zero
    #[arg(long)]
    fast_math: bool,

    /// Turn discards into demotes where that lets them move earlier; may add a capability
    #[arg(long)]
    discard_to_demote: bool,

    #[command(flatten)]
    hardware: Hardware,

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

#[derive(clap::Args)]
pub struct Hardware {
    /// Rely on how the hardware fills subgroups; repeat it, or separate names with commas
    #[arg(long, value_name = "FACT", value_delimiter = ',', value_parser = assumption_parser())]
    pub assume: Vec<Assumption>,
}

fn assumption_parser() -> impl TypedValueParser<Value = Assumption> {
    PossibleValuesParser::new(Assumption::ALL.iter().map(|it| it.name()))
        .try_map(|name| name.parse::<Assumption>())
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
            discard_to_demote: self.discard_to_demote,
            assumptions: self.hardware.assume.clone(),
            remarks: false,
            strip_non_semantic: self.strip_nonsemantic,
            no_undef: self.no_undef,
            inline_all: self.inline_all,
            specializations: self.specialize.clone(),
            constant_defaults: self.set_default.clone(),
            freeze_constants: self.freeze_spec_const,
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
        (options.strip_non_semantic, "--strip-nonsemantic"),
        (options.no_undef, "--no-undef"),
        (options.inline_all, "--inline-all"),
        (options.freeze_constants, "--freeze-spec-const"),
        (options.discard_to_demote, "--discard-to-demote"),
    ];
    let switches = switches.into_iter().filter(|switch| switch.0).map(|switch| switch.1.to_owned());
    // Its `Display` would escape the name.
    let assignment = |it: &Specialization| format!("{}={}", it.constant, it.value);
    let valued = (options.assumptions.iter().map(|it| ("--assume", it.to_string())))
        .chain(options.disabled.iter().map(|it| ("--disable", it.to_string())))
        .chain(options.constant_defaults.iter().map(|it| ("--set-default", assignment(it))))
        .chain(options.specializations.iter().map(|it| ("--specialize", assignment(it))));
    switches.chain(valued.flat_map(|(flag, value)| [flag.into(), value])).collect()
}
