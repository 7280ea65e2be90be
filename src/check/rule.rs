//! The rules, and the record of which ones a module breaks.

use std::cell::RefCell;
use std::fmt;

use crate::binary::{self, RawInst};

macro_rules! rules {
    ($($rule:ident $text:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Rule { $($rule,)* }

        impl Rule {
            /// A clause that follows "the rule that".
            fn text(self) -> &'static str {
                match self { $(Self::$rule => $text,)* }
            }
        }
    };
}

rules! {
    Encoding "an instruction has the operands that the grammar gives it",
    Bound "each id is defined once, and is below the bound",
    BoundLimit "the id bound is at most 4,194,303",
    Layout "each instruction stands in its section of the module",
    Declared "an id is defined before it is used",
    ForwardReference "OpExtInstWithForwardRefsKHR is non-semantic, and names a later id",
    DecorationOrder "a decoration's operands are declared before its target",
    SameFunction "a function's ids are not used in another",
    Dominance "a definition dominates its uses",
    NonSemanticUse "only non-semantic instructions use a non-semantic result",
    DebugPlace "a debug instruction stands where its kind belongs",
    DebugOperand "a debug instruction names the kind of thing that it describes",
    Blocks "code lies in blocks, each of which ends in one branch, return or halt",
    BlockOrder "a block comes after those that dominate it",
    Structure "control flow enters and leaves a construct only in structured ways",
    Fallthrough "a case falls only into the next one",
    Nesting "control flow is nested at most 1,023 deep",
    Phi "a phi starts its block, and names each predecessor once",
    VariablePlace "a function's variables start its first block",
    SampledImagePlace "an OpSampledImage is in the block that uses it",
    AccelerationStructurePlace "an acceleration structure from an array is loaded in the block that uses it",
    UniqueType "a type other than an aggregate or a pointer is declared once",
    Capability "a 64-bit type or a demote has its capability",
    Types "operands and results have the types that the instruction needs",
    Size "a constant size is positive, and equals those that it must match",
    Extent "indices and parts agree with their composite's size",
    Indices "an instruction has at most 255 indices",
    OpaqueChoice "no phi or select chooses between opaque values",
    OpaqueStore "no image, sampler or acceleration structure is stored",
    OpaqueMember "no struct holds an image, a sampler or an acceleration structure",
    LogicalPointer "a logical pointer is no ordinary value, except as variable pointers allow",
    StorageOnly "an 8- or 16-bit value without its capability is only loaded, stored, copied and converted",
    ConstantParts "constants and initializers are made of constants",
    ConstantOperand "an operand that must be a constant is one",
    Null "only a type with a null value has an OpConstantNull",
    OpaqueUndef "no image, sampler or acceleration structure is an OpUndef",
    NegativeIndex "a constant index is not negative",
    BlockElement "a pointer to a block is not stepped by a constant other than 0",
    CopySize "a constant number of bytes to copy is positive, and suits both storage classes",
    Aligned "an access through a device address gives its alignment",
    MeshCount "a constant count of mesh outputs is within the declared maximum",
    ReadOnly "nothing is stored to a read-only storage class",
    NonWritable "nothing is stored to a NonWritable variable",
    DecorationTarget "a decoration suits the instruction that it is on",
    FastMathTarget "FPFastMathMode is only on instructions that use floats",
    RoundedUse "a conversion with FPRoundingMode feeds only stores",
    Listed "an entry point lists the global variables that it uses",
}

impl Rule {
    /// Whether modules in use break the rule. The specification has these rules and `spirv-val` does
    /// not, or only Vulkan has them, or they are limits that `spirv-val` has flags to raise. An output
    /// may inherit such a fault.
    pub fn is_often_ignored(self) -> bool {
        use Rule::*;
        matches!(
            self,
            BoundLimit
                | Nesting
                | Indices
                | AccelerationStructurePlace
                | OpaqueUndef
                | NonWritable
                | FastMathTarget
        )
    }

    /// Whether a value given to a specialization constant can break the rule.
    pub fn depends_on_values(self) -> bool {
        matches!(
            self,
            Self::Size
                | Self::Extent
                | Self::NegativeIndex
                | Self::BlockElement
                | Self::CopySize
                | Self::MeshCount
        )
    }
}

/// It displays as "OpPhi breaks the rule that ...".
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub rule: Rule,
    /// Where the instruction or the header word starts.
    pub offset: usize,
    opcode: Option<u32>,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.opcode.and_then(binary::syntax) {
            Some(syntax) => write!(f, "Op{}", syntax.name)?,
            None => f.write_str("the module")?,
        }
        write!(f, " breaks the rule that {}", self.rule.text())
    }
}

/// The first fault against each rule. Checking goes on after one, so that an input and an output can
/// be compared rule by rule.
#[derive(Default)]
pub struct Faults(RefCell<Vec<Fault>>);

impl Faults {
    #[inline(always)]
    pub fn require(&self, holds: bool, rule: Rule, inst: RawInst) {
        if !holds {
            self.add(rule, inst.offset, Some(inst.opcode));
        }
    }

    #[cold]
    pub fn add(&self, rule: Rule, offset: usize, opcode: Option<u32>) {
        let mut faults = self.0.borrow_mut();
        if faults.iter().all(|fault| fault.rule != rule) {
            faults.push(Fault { rule, offset, opcode });
        }
    }

    pub fn into_vec(self) -> Vec<Fault> {
        self.0.into_inner()
    }
}
