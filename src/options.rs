//! What the caller can choose.

use std::fmt;
use std::str::FromStr;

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
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// What to favour where speed and size conflict.
    pub goal: Goal,
    /// Remove names, source text, line numbers and debug information. `debugPrintf` calls stay.
    pub strip_debug: bool,
    /// Remove unused resources, inputs, specialization constants and block members. Reflection then
    /// no longer reports them.
    pub trim_interface: bool,
    /// Allow float rewrites that regroup arithmetic or ignore NaN, infinity and the sign of zero,
    /// except where the module asks for precise or invariant results.
    pub fast_math: bool,
    /// Return a module that wavewise does not understand unchanged, with a warning, rather than
    /// [`Error::Unsupported`](crate::Error::Unsupported). On by default.
    pub pass_through: bool,
    /// Verify the IR after every pass. Slower; it names the pass behind an internal fault.
    pub check_ir: bool,
    /// Passes that must not run.
    pub disabled: Vec<Pass>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            goal: Goal::default(),
            strip_debug: false,
            trim_interface: false,
            fast_math: false,
            pass_through: true,
            check_ir: false,
            disabled: Vec::new(),
        }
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

macro_rules! passes {
    ($($pass:ident $name:literal $description:literal,)*) => {
        /// A transformation that can be switched off. It parses from, and displays as, its name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Pass {
            $(#[doc = $description] $pass,)*
        }

        impl Pass {
            /// Every pass, roughly in the order in which they run.
            pub const ALL: &[Self] = &[$(Self::$pass,)*];

            /// The name that `--disable` takes.
            pub fn name(self) -> &'static str {
                match self { $(Self::$pass => $name,)* }
            }

            /// What the pass does, in one line.
            pub fn description(self) -> &'static str {
                match self { $(Self::$pass => $description,)* }
            }
        }
    };
}

passes! {
    Inline "inline" "Replace calls by the called code where the cost model says it pays",
    SplitAggregates "split-aggregates" "Split local structs, arrays and matrices into their members",
    Promote "promote" "Turn Function and Private variables into SSA values",
    Fold "fold" "Evaluate instructions whose operands are constants",
    SimplifyInteger "simplify-integer" "Apply identities of integer arithmetic and bit operations",
    SimplifyLogic "simplify-logic" "Apply identities of booleans, comparisons and selects",
    SimplifyFloat "simplify-float" "Apply exact float identities, and inexact ones under fast math",
    SimplifyComposite "simplify-composite" "Shorten chains of extracts, inserts, shuffles and access chains",
    ValueNumbering "value-numbering" "Reuse an equal value that was computed earlier",
    ForwardMemory "forward-memory" "Reuse the value last loaded from or stored to an address",
    DeadBranches "dead-branches" "Remove branches that are never taken or that do nothing",
    DeadStores "dead-stores" "Remove stores that are overwritten, never read or change nothing",
    DeadComponents "dead-components" "Remove work on vector components that nothing reads",
    DeadCode "dead-code" "Remove instructions and control flow that nothing depends on",
    Unroll "unroll" "Unroll hinted and tiny loops whose trip count is known",
    HoistInvariants "hoist-invariants" "Move loop-invariant code in front of its loop",
    DeadParameters "dead-parameters" "Remove unused parameters, and pass read-only pointers by value",
    DeadFunctions "dead-functions" "Remove functions that no entry point reaches",
    DeadGlobals "dead-globals" "Remove unused types, constants and internal variables",
    CompactIds "compact-ids" "Number ids from 1 without gaps",
}

impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that no [`Pass`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no pass named `{0}`")]
pub struct UnknownPass(String);

impl FromStr for Pass {
    type Err = UnknownPass;

    fn from_str(name: &str) -> Result<Self, UnknownPass> {
        Self::ALL.iter().copied().find(|pass| pass.name() == name).ok_or_else(|| UnknownPass(name.to_owned()))
    }
}
