//! What the caller can choose. An option's field, default, flags and help all come from its entry here.

mod flags;
mod names;
pub(crate) mod spirv_opt;

#[cfg(feature = "cli")]
pub use flags::{Action, Flag};
pub(crate) use names::named;
pub use names::{Assumption, Environment, InterfacePart, Pass, PassSet, UnknownName};

use crate::specialization::Specialization;

flags::options! {
    /// How to optimize. The default is `wavewise -O`.
    ///
    /// ```
    /// use wavewise::{Goal, Options, Pass};
    ///
    /// let mut options = Options::default();
    /// options.goal = Goal::Size;
    /// options.strip_debug = true;
    /// options.disabled.push(Pass::Unroll);
    /// ```
    Options;

    /// What to favour where speed and size conflict.
    goal: Goal = Goal::Speed,
        ["-O"] sets(Goal::Speed) "Favour speed (the default)",
        ["-Os", "--size"] sets(Goal::Size) "Favour size; -Os says the same";
    /// Accept the raw output of an HLSL compiler, which keeps resources in variables and passes them to
    /// functions, and make it valid. Such a module is never passed through.
    legalize_hlsl: bool = false,
        ["--legalize-hlsl"] sets(true) "Make the raw output of DXC or of glslang's HLSL front end valid";
    /// Remove names, source text, line numbers and debug information. `debugPrintf` calls stay.
    strip_debug: bool = false,
        ["--strip-debug"] sets(true) "Remove names, source text, lines and debug information";
    /// Remove NonSemantic instructions, `debugPrintf` calls included, and HLSL reflection decorations.
    strip_non_semantic: bool = false,
        ["--strip-nonsemantic", "--strip-reflect"] sets(true)
            "Remove NonSemantic instructions, debugPrintf included, and HLSL reflection decorations";
    /// Specialization constants to bake in. Of two values for one constant, the later counts.
    specializations: Vec<Specialization> = Vec::new(),
        ["--specialize"] adds(Specialization) "Bake in a specialization constant, by id or name; repeat it for more";
    /// New defaults for specialization constants, which stay open.
    constant_defaults: Vec<Specialization> = Vec::new(),
        ["--set-default"] adds(Specialization) "Change a specialization constant's default, and leave it open";
    /// Bake in every specialization constant, with its default unless it has a value above.
    freeze_constants: bool = false,
        ["--freeze-spec-const"] sets(true) "Bake in every specialization constant";
    /// Write zero wherever `OpUndef` would stand.
    no_undef: bool = false,
        ["--no-undef"] sets(true) "Write zero instead of OpUndef, for drivers that fail on it";
    /// Inline every call that can be, whatever the cost model says.
    inline_all: bool = false,
        ["--inline-all"] sets(true) "Inline every call, whatever it costs";
    /// Remove unused resources, inputs, specialization constants and block members. Reflection then
    /// no longer reports them.
    trim_interface: bool = false,
        ["--trim-interface"] sets(true)
            "Remove unused resources, inputs, specialization constants and block members; =PART,... chooses";
    /// Trim only these parts of the interface.
    trimmed_parts: Vec<InterfacePart> = Vec::new(),
        ["--trim-parts"] adds(InterfacePart) "The same as --trim-interface=PART,...";
    /// Remove the capabilities and extensions that the optimized module does not need.
    trim_capabilities: bool = false,
        ["--trim-capabilities"] sets(true) "Remove the capabilities and extensions that the output does not need";
    /// Choose ids by what they name, so that similar modules share their bytes and compress well together.
    canonicalize_ids: bool = false,
        ["--canonicalize-ids"] sets(true) "Choose ids so that similar modules compress well in one archive";
    /// Allow float rewrites that regroup arithmetic or ignore NaN, infinity and the sign of zero,
    /// except where the module asks for precise or invariant results.
    fast_math: bool = false,
        ["--fast-math"] sets(true) "Regroup float arithmetic, and ignore NaN, infinity and the sign of zero";
    /// Turn `(A * B) * v` into `A * (B * v)`, which rounds differently, also in what feeds `Position`. All shaders
    /// whose positions must agree need the same setting.
    regroup_matrices: bool = false,
        ["--regroup-matrices"] sets(true) "Turn (A * B) * v into A * (B * v); faster on desktop GPUs, slower on mobile ones";
    /// Turn `OpKill` and `OpTerminateInvocation` into demotes where that lets them move earlier. The
    /// output may then need the `DemoteToHelperInvocation` capability.
    discard_to_demote: bool = false,
        ["--discard-to-demote"] sets(true)
            "Turn discards into demotes where that lets them move earlier; may add a capability";
    /// Let one lane do an atomic for its subgroup where the address is uniform. The output may then need subgroup
    /// capabilities, and relies on the lanes meeting again right after a branch that one of them takes.
    subgroup_atomics: bool = false,
        ["--subgroup-atomics"] sets(true)
            "Do one atomic for each subgroup where the address is uniform; may add capabilities";
    /// When stages are linked, remove varyings but move none. It has no effect otherwise.
    keep_locations: bool = false,
        ["--keep-locations"] sets(true) "For link: remove varyings, but leave the others where they are";
    /// What the target hardware guarantees beyond Vulkan.
    assumptions: Vec<Assumption> = Vec::new(),
        ["--assume"] adds(Assumption)
            "Rely on how the hardware fills subgroups; repeat it, or separate names with commas";
    /// Fail on a module that is too new for this environment. The output keeps the input's version.
    target: Option<Environment> = None,
        ["--target-env"] takes(Environment) "Fail on a module that is too new for this environment, such as vulkan1.1";
    /// Passes that must not run.
    disabled: Vec<Pass> = Vec::new(),
        ["--disable"] adds(Pass) "Switch a pass off; repeat it, or separate names with commas";
    /// Check the IR after every pass. Slower; it names the pass behind an internal fault.
    check_ir: bool = false,
        ["--check-ir"] sets(true) "Check the IR after every pass";
    /// Return the input unchanged, with a warning rather than an error, if wavewise does not understand
    /// it or its optimized form fails the check. On by default. A module whose constants are to be
    /// changed is never passed through, since it would then compute something else.
    pass_through: bool = true,
        ["--no-pass-through"] sets(false) "Fail on a module that wavewise does not understand, rather than copy it";
    /// Fill [`Output::remarks`](crate::Output::remarks).
    remarks: bool = false;
}

impl Options {
    pub(crate) fn trims(&self, part: InterfacePart) -> bool {
        self.trim_interface || self.trimmed_parts.contains(&part)
    }

    /// Without what must come last, since it drops names or parts that a later step may need.
    pub(crate) fn unfinished(&self) -> Self {
        Self {
            strip_debug: false,
            trim_interface: false,
            trimmed_parts: Vec::new(),
            no_undef: false,
            trim_capabilities: false,
            canonicalize_ids: false,
            ..self.clone()
        }
    }

    pub(crate) fn with_constants_open(self) -> Self {
        Self { specializations: Vec::new(), constant_defaults: Vec::new(), freeze_constants: false, ..self }
    }

    pub(crate) fn changes_constants(&self) -> bool {
        self.freeze_constants || !self.specializations.is_empty() || !self.constant_defaults.is_empty()
    }
}

/// What to favour where speed and size conflict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// `-O`: inline and unroll where that is likely to make the shader faster.
    #[default]
    Speed,
    /// `-Os`: inline and unroll only where that is likely to make the module smaller.
    Size,
}
