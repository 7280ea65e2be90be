//! The passes and the assumptions, by name.

use std::fmt;
use std::str::FromStr;

/// An enum whose values parse from, and display as, their names.
macro_rules! named {
    ($(#[$doc:meta])* $kind:ident $noun:literal $($value:ident $name:literal $description:literal,)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $kind {
            $(#[doc = $description] $value,)*
        }

        impl $kind {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$value,)*];

            /// The name on the command line.
            pub fn name(self) -> &'static str {
                match self { $(Self::$value => $name,)* }
            }

            /// What it means, in one line.
            pub fn description(self) -> &'static str {
                match self { $(Self::$value => $description,)* }
            }
        }

        impl fmt::Display for $kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }

        impl FromStr for $kind {
            type Err = UnknownName;

            fn from_str(name: &str) -> Result<Self, UnknownName> {
                let found = Self::ALL.iter().copied().find(|value| value.name() == name);
                found.ok_or_else(|| UnknownName { noun: $noun, name: name.to_owned() })
            }
        }

        #[cfg(feature = "cli")]
        impl serde::Serialize for $kind {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }
    };
}
pub(crate) use named;

named! {
    /// A promise about how the hardware fills subgroups. If it is false, the output may be wrong.
    Assumption "assumption"
    SingleDraw "single-draw" "A subgroup never mixes draws",
    SinglePrimitive "single-primitive" "A subgroup of fragments never mixes primitives",
    SinglePatchTcs "single-patch-tcs" "A tessellation control subgroup never mixes patches",
    SinglePatchTes "single-patch-tes" "A tessellation evaluation subgroup never mixes patches",
    UniformViewIndex "uniform-view-index" "A subgroup never mixes views",
    SingleShadingRate "single-shading-rate" "A subgroup never mixes shading rates",
    UniformShaderRecord "uniform-shader-record" "A subgroup never mixes shader records",
}

named! {
    /// A part of the interface that can be trimmed on its own.
    InterfacePart "part of the interface"
    Resources "resources" "Unused buffers, images, samplers and push constants",
    Inputs "inputs" "Unused inputs, but for those that force sample shading",
    Constants "constants" "Unused specialization constants",
    Members "members" "Unused members of blocks, which leaves gaps that some cross-compilers cannot handle",
}

named! {
    /// Where a module is to run.
    Environment "target environment"
    Vulkan1_0 "vulkan1.0" "Takes SPIR-V 1.0",
    Vulkan1_1 "vulkan1.1" "Takes SPIR-V 1.3",
    Vulkan1_1Spirv1_4 "vulkan1.1spv1.4" "Takes SPIR-V 1.4",
    Vulkan1_2 "vulkan1.2" "Takes SPIR-V 1.5",
    Vulkan1_3 "vulkan1.3" "Takes SPIR-V 1.6",
    Vulkan1_4 "vulkan1.4" "Takes SPIR-V 1.6",
    OpenGl4_5 "opengl4.5" "Takes SPIR-V 1.0",
    Spirv1_0 "spv1.0" "Takes SPIR-V 1.0",
    Spirv1_1 "spv1.1" "Takes SPIR-V 1.1",
    Spirv1_2 "spv1.2" "Takes SPIR-V 1.2",
    Spirv1_3 "spv1.3" "Takes SPIR-V 1.3",
    Spirv1_4 "spv1.4" "Takes SPIR-V 1.4",
    Spirv1_5 "spv1.5" "Takes SPIR-V 1.5",
    Spirv1_6 "spv1.6" "Takes SPIR-V 1.6",
}

impl Environment {
    /// The `x` of the newest SPIR-V 1.x that it takes.
    pub(crate) fn minor_version(self) -> u32 {
        match self {
            Self::Vulkan1_0 | Self::OpenGl4_5 | Self::Spirv1_0 => 0,
            Self::Spirv1_1 => 1,
            Self::Spirv1_2 => 2,
            Self::Vulkan1_1 | Self::Spirv1_3 => 3,
            Self::Vulkan1_1Spirv1_4 | Self::Spirv1_4 => 4,
            Self::Vulkan1_2 | Self::Spirv1_5 => 5,
            Self::Vulkan1_3 | Self::Vulkan1_4 | Self::Spirv1_6 => 6,
        }
    }
}

named! {
    /// A transformation that can be switched off. [`Pass::ALL`] is roughly in the order of running.
    Pass "pass"
    Inline "inline" "Replace calls by the called code where the cost model says it pays",
    SplitAggregates "split-aggregates" "Split local structs, arrays and matrices into their members",
    Promote "promote" "Turn Function and Private variables into SSA values",
    Fold "fold" "Evaluate instructions whose operands are constants",
    SimplifyInteger "simplify-integer" "Apply identities of integer arithmetic and bit operations",
    SimplifyLogic "simplify-logic" "Apply identities of booleans, comparisons and selects",
    SimplifyFloat "simplify-float" "Apply exact float identities, and inexact ones under fast math",
    SimplifyComposite "simplify-composite" "Shorten chains of extracts, inserts, shuffles and access chains",
    RegroupMatrices "regroup-matrices" "Multiply a vector by each matrix of a product in turn, if the option of that name asks for it",
    ValueNumbering "value-numbering" "Reuse an equal value that was computed earlier",
    ForwardMemory "forward-memory" "Reuse the value last loaded from or stored to an address",
    DeadBranches "dead-branches" "Remove branches that are never taken or that do nothing",
    DerivativeCse "derivative-cse" "Reuse a dominating derivative or implicit-LOD sample",
    Flatten "flatten" "Turn cheap branches into selects, and join nested conditions",
    DeadStores "dead-stores" "Remove stores that are overwritten, never read or change nothing",
    MergeStores "merge-stores" "Write a vector with one store rather than component by component",
    DeadComponents "dead-components" "Remove work on vector components that nothing reads",
    DeadCode "dead-code" "Remove instructions and control flow that nothing depends on",
    SelectToPhi "select-to-phi" "Turn a select between a loop's first and later trips into a phi",
    Unroll "unroll" "Unroll hinted and tiny loops whose trip count is known",
    HoistInvariants "hoist-invariants" "Move loop-invariant code in front of its loop",
    ConstantTables "constant-tables" "Give a local array that only ever holds one constant an initializer, and share it",
    IndexInPlace "index-in-place" "Read a constant buffer itself where the code indexes a local copy of it",
    DeadParameters "dead-parameters" "Remove unused parameters, and pass read-only pointers by value",
    FoldSubgroup "fold-subgroup" "Fold subgroup operations on uniform values",
    SubgroupCse "subgroup-cse" "Merge equal subgroup operations that the same lanes run",
    SubgroupAtomics "subgroup-atomics" "Do an atomic once for each subgroup, if the option of that name asks for it",
    DiscardToDemote "discard-to-demote" "Turn kills into demotes, if the option of that name asks for it",
    HoistDiscards "hoist-discards" "Move conditional discards above the shading",
    NarrowAggregates "narrow-aggregates" "Load or merge only the members of a struct that are used",
    MergeLoads "merge-loads" "Load a constant vector or struct once, rather than part by part",
    Vectorize "vectorize" "Turn equal operations on the components of vectors back into one",
    ShareBranches "share-branches" "Compute once what both arms of a branch compute, or an arm and the code after it",
    Sink "sink" "Move an instruction into the one branch that uses it",
    LinkVaryings "link-varyings" "When stages are linked, remove, propagate and pack what goes between them",
    DeadFunctions "dead-functions" "Remove functions that no entry point reaches",
    DeadGlobals "dead-globals" "Remove unused types, constants and internal variables",
    CompactIds "compact-ids" "Number ids from 1 without gaps",
}

/// A name that none of the values of an enum such as [`Pass`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no {noun} named `{name}`")]
pub struct UnknownName {
    pub(crate) noun: &'static str,
    pub(crate) name: String,
}

/// Which passes may run.
#[derive(Clone, Copy)]
pub struct PassSet([bool; Pass::ALL.len()]);

impl PassSet {
    pub const ALL: Self = Self([true; Pass::ALL.len()]);

    pub fn without(mut self, passes: &[Pass]) -> Self {
        self.remove(passes);
        self
    }

    pub fn with(mut self, passes: &[Pass]) -> Self {
        passes.iter().for_each(|&pass| self.0[pass as usize] = true);
        self
    }

    pub fn remove(&mut self, passes: &[Pass]) {
        passes.iter().for_each(|&pass| self.0[pass as usize] = false);
    }

    #[inline]
    pub fn contains(&self, pass: Pass) -> bool {
        self.0[pass as usize]
    }
}
