//! The steps of the pipeline. A step is one walk, and may do the work of several passes at once.

use crate::options::Pass::{self, *};

#[derive(Clone, Copy)]
pub struct Step {
    pub name: &'static str,
    pub passes: &'static [Pass],
}

macro_rules! steps {
    ($($constant:ident $name:literal [$($pass:ident),*],)*) => {
        impl Step {
            $(pub const $constant: Self = Self { name: $name, passes: &[$($pass),*] };)*

            /// What `--print-after` takes.
            #[cfg(feature = "cli")]
            pub fn choices() -> Vec<&'static str> {
                let mut names = vec!["all", $($name, $($pass.name(),)*)*];
                names.sort_unstable();
                names.dedup();
                names
            }
        }
    };
}

steps! {
    // Linking edits a module between loading it and the other steps.
    LOAD "load" [LinkVaryings],
    SPECIALIZE "specialize" [],
    STRIP_NON_SEMANTIC "strip-nonsemantic" [],
    STRIP_DEBUG "strip-debug" [],
    REGROUP "regroup-matrices" [RegroupMatrices],
    LEGALIZE "legalize" [],
    INLINE "inline" [Inline],
    PARAMETERS "dead-parameters" [DeadParameters],
    PROMOTE "promote" [SplitAggregates, Promote],
    SIMPLIFY "simplify" [
        Fold, SimplifyInteger, SimplifyLogic, SimplifyFloat, SimplifyComposite, ValueNumbering, ForwardMemory,
        DeadBranches, DerivativeCse, Flatten, DeadStores, MergeStores
    ],
    SWEEP "sweep" [DeadStores, DeadComponents, DeadCode],
    HOIST "hoist-invariants" [HoistInvariants],
    SELECT_TO_PHI "select-to-phi" [SelectToPhi],
    UNROLL "unroll" [Unroll],
    TABLES "constant-tables" [ConstantTables],
    IN_PLACE "index-in-place" [IndexInPlace],
    SUBGROUP "subgroup" [FoldSubgroup, SubgroupCse],
    ATOMICS "subgroup-atomics" [SubgroupAtomics],
    DEMOTE "discard-to-demote" [DiscardToDemote],
    DISCARDS "hoist-discards" [HoistDiscards],
    UNREAD "unread-variables" [DeadStores],
    NARROW "narrow-aggregates" [NarrowAggregates],
    MERGE_LOADS "merge-loads" [MergeLoads],
    VECTORIZE "vectorize" [Vectorize],
    SHARE "share-branches" [ShareBranches],
    SINK "sink" [Sink],
    DEAD_FUNCTIONS "dead-functions" [DeadFunctions],
    CONFORM "conform" [],
    TRIM_MEMBERS "trim-members" [],
    NO_UNDEF "no-undef" [],
    // The emitter numbers the ids, from the IR as this step leaves it.
    DEAD_GLOBALS "dead-globals" [DeadGlobals, CompactIds],
}

/// Who is shown the IR, and after which steps.
#[derive(Clone, Copy)]
pub struct Watch<'a> {
    /// Names of steps or of passes, or `all`.
    pub names: &'a [String],
    pub show: &'a dyn Fn(String),
}

impl Watch<'_> {
    pub fn after(&self, step: Step, text: impl FnOnce() -> String) {
        let is_meant =
            |name: &str| name == "all" || name == step.name || step.passes.iter().any(|it| it.name() == name);
        if self.names.iter().any(|name| is_meant(name)) {
            (self.show)(format!("; after {}\n{}\n", step.name, text()));
        }
    }
}

#[cfg(all(test, feature = "cli"))]
#[test]
fn every_pass_is_part_of_a_step() {
    let missing: Vec<_> = Pass::ALL.iter().filter(|pass| !Step::choices().contains(&pass.name())).collect();
    assert!(missing.is_empty(), "{missing:?}");
}
