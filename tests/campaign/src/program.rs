//! A shader as a tree. Its results are defined whatever the inputs: lowering masks or guards
//! every index, divisor and shift.

use spirv::{GlslStd450Op, GroupOperation, Op};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Sort {
    Uint,
    Bool,
    Float,
    Vector,
}

/// How many variables of each kind a function has, how long its arrays are, and how many words
/// of the output buffer an invocation owns.
pub const WIDTH: u32 = 4;
pub const INPUT_WORDS: u32 = 64;

#[derive(Clone, Debug)]
pub struct Expr {
    pub sort: Sort,
    pub kind: Term,
    pub args: Vec<Expr>,
}

#[derive(Clone, Copy, Debug)]
pub enum Term {
    Constant(u32),
    /// The place's index, if it needs one, is the operand.
    Read(Place),
    Lane,
    Push(u32),
    /// The workgroup, or a flat input.
    Group,
    Input,
    /// The counter of a loop, counted from the innermost.
    Counter(usize),
    /// Whether the innermost loop has repeated.
    Again,
    Apply(Op),
    Extended(GlslStd450Op),
    Extract(u32),
    Insert(u32),
    Shuffle([u32; 4]),
    /// A branch with a phi: the condition, then two values.
    Choose,
    /// A division or an array access that only a branch keeps defined.
    GuardedDivide,
    GuardedIndex,
    /// An element of one of two constant arrays, copied into a variable to be indexed.
    Table(u32),
    Subgroup(Op, GroupOperation),
    Derivative(Op),
    IsHelper,
    /// A value, and a variable passed by pointer.
    Call {
        function: usize,
        by_pointer: u32,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Place {
    Local(Sort, u32),
    Private,
    Component(u32),
    Element,
    Member(u32),
    /// A component of one of an array of vectors.
    Cell(u32),
    /// One of the invocation's words of the output buffer, through either of two variables.
    Output {
        view: usize,
    },
    /// A fragment's colour; otherwise the Private variable.
    Color,
    /// What the function's pointer parameter points to.
    Parameter,
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: Step,
    pub args: Vec<Expr>,
    pub bodies: Vec<Vec<Stmt>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// The value, then the index.
    Assign(Place),
    /// Writes to one of an array of vectors: the whole if bit 4 or 5 is set, and a component for each lower
    /// bit. With bit 5 a component gets the value that it has. The body comes before the last store.
    Scatter(u32),
    /// Copies the struct, changes the copy's array, and copies that back.
    CopyAggregate,
    If,
    /// Two conditions; the second leaves the selection between the two bodies.
    BreakOutOfIf,
    /// Both arms go through the third body before the merge.
    JoinBeforeMerge,
    /// A bit for each case that falls through, and the position of the default.
    Switch {
        falls_through: u32,
        default: usize,
    },
    /// The trip count; the body, and the code of the continue construct or before the exit.
    Loop {
        form: LoopForm,
        is_hinted: bool,
    },
    /// A loop of one block with phis.
    TightLoop(Place),
    /// Runs the body and leaves, if the condition holds.
    Leave {
        exit: Exit,
        has_merge: bool,
    },
    /// Leaves unless an index is in bounds, and then uses it.
    GuardThenIndex(Exit),
    /// A variable that is set, and later read, under the same condition.
    SetThenUse(Place),
    /// A value that is computed before the body, and used after it under a condition.
    UseLater(Place),
    /// Each invocation writes shared memory, and after a barrier reads another's.
    Exchange(Place),
    Atomic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopForm {
    For,
    TestInHeader,
    DoWhile,
    BreakBlock,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Break,
    Continue,
    Return,
    Demote,
    Terminate,
    Kill,
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub is_fragment: bool,
    pub workgroup_size: u32,
    pub reconverges_maximally: bool,
    /// SPIR-V 1.3 rather than 1.5.
    pub is_old: bool,
    /// The inputs are constants, so that any device computes what the executor does.
    pub is_closed: bool,
    /// Each may call those before it. The last is the entry point.
    pub functions: Vec<Vec<Stmt>>,
}

impl Expr {
    pub fn new(sort: Sort, kind: Term, args: Vec<Expr>) -> Self {
        Self { sort, kind, args }
    }

    pub fn constant(sort: Sort, bits: u32) -> Self {
        Self::new(sort, Term::Constant(bits), Vec::new())
    }

    pub fn apply(sort: Sort, op: Op, args: Vec<Expr>) -> Self {
        Self::new(sort, Term::Apply(op), args)
    }
}

impl Place {
    pub fn sort(self) -> Sort {
        if let Self::Local(sort, _) = self { sort } else { Sort::Uint }
    }
}
