//! The language that the rules are written in.

use crate::ir::Opcode;
use crate::options::Pass;

pub struct Rule {
    #[cfg_attr(not(test), expect(dead_code, reason = "a failed test gives it"))]
    pub name: &'static str,
    pub group: Group,
    pub pattern: Term,
    pub replacement: Term,
    pub conditions: &'static [Term],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Integer,
    /// It looks into no comparison that is precise.
    Logic,
    /// It neither changes nor looks into arithmetic that is precise or invariant.
    Float,
}

impl Group {
    pub fn pass(self) -> Pass {
        match self {
            Self::Integer => Pass::SimplifyInteger,
            Self::Logic => Pass::SimplifyLogic,
            Self::Float => Pass::SimplifyFloat,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Term {
    /// It binds its slot where it first appears, and must be the same value wherever else it does.
    Variable(usize, Kind),
    Literal(Literal),
    Apply(Opcode, &'static [Term]),
    /// Binds a slot to a value that matches the term. That value is kept, and so may be precise.
    Named(usize, &'static Term),
    /// A value that nothing else uses, and that so goes away with the rule.
    Once(&'static Term),
    /// A vector that is constructed from one scalar.
    Splat(&'static Term),
    /// These stand only among the conditions.
    Permission(Permission),
    Fact(Fact),
}

/// What a variable can stand for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Any,
    NotConstant,
    Constant,
    /// A constant whose components are all the same.
    Uniform,
    /// Such a constant that is below the width of the result.
    Distance,
    /// A float zero of either sign.
    Zero,
    /// The result of a rounding.
    Whole,
    Undefined,
}

/// A constant that has this in every component.
#[derive(Clone, Copy, PartialEq)]
pub enum Literal {
    Number(f64),
    Truth(bool),
    Ones,
    Width,
}

/// What `--fast-math` allows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Permission {
    /// To take it that no value is NaN or infinite.
    Finite,
    NoSignedZero,
    /// To round at other steps, which may then need full precision.
    Regroup,
    /// To use another formula for the same function.
    Approximate,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fact {
    /// The first operand has the type of the result.
    SameType,
    /// The result and `a` are scalars or vectors.
    Numbers,
    /// The module is SPIR-V 1.4 or later.
    Spirv14,
}

#[derive(Clone, Copy)]
pub struct Wrapper(bool);

pub const SLOTS: usize = 12;

#[allow(non_upper_case_globals, reason = "they read as variables and keywords")]
pub mod words {
    use super::{Fact, Kind, Literal, Permission, Term, Wrapper};

    pub const a: Term = Term::Variable(0, Kind::Any);
    pub const b: Term = Term::Variable(1, Kind::Any);
    pub const c: Term = Term::Variable(2, Kind::Any);
    /// `x(term)` names what the term matches.
    pub const x: Term = Term::Variable(3, Kind::Any);
    pub const u: Term = Term::Variable(4, Kind::NotConstant);
    pub const k: Term = Term::Variable(5, Kind::Constant);
    pub const m: Term = Term::Variable(6, Kind::Constant);
    pub const n: Term = Term::Variable(7, Kind::Uniform);
    pub const s: Term = Term::Variable(8, Kind::Distance);
    pub const t: Term = Term::Variable(9, Kind::Distance);
    pub const whole: Term = Term::Variable(10, Kind::Whole);
    pub const zero: Term = Term::Variable(11, Kind::Zero);
    pub const undef: Term = Term::Variable(11, Kind::Undefined);

    pub const yes: Term = Term::Literal(Literal::Truth(true));
    pub const no: Term = Term::Literal(Literal::Truth(false));
    pub const minus_zero: Term = Term::Literal(Literal::Number(-0.0));
    pub const ones: Term = Term::Literal(Literal::Ones);
    pub const width: Term = Term::Literal(Literal::Width);

    pub const once: Wrapper = Wrapper(true);
    pub const splat: Wrapper = Wrapper(false);

    pub const finite: Term = Term::Permission(Permission::Finite);
    pub const no_signed_zero: Term = Term::Permission(Permission::NoSignedZero);
    pub const regroup: Term = Term::Permission(Permission::Regroup);
    pub const approximate: Term = Term::Permission(Permission::Approximate);
    pub const same_type: Term = Term::Fact(Fact::SameType);
    pub const numbers: Term = Term::Fact(Fact::Numbers);
    pub const spirv_1_4: Term = Term::Fact(Fact::Spirv14);
}

// Whatever can stand in front of parentheses has a method of this name.
impl Opcode {
    pub const fn around(self, operands: &'static [Term]) -> Term {
        Term::Apply(self, operands)
    }
}

impl Wrapper {
    pub const fn around(self, [inner]: &'static [Term; 1]) -> Term {
        if self.0 { Term::Once(inner) } else { Term::Splat(inner) }
    }
}

impl Term {
    pub const fn around(self, [inner]: &'static [Term; 1]) -> Term {
        let Self::Variable(slot, _) = self else { panic!("only a variable can name a term") };
        Term::Named(slot, inner)
    }
}

macro_rules! term {
    ($number:literal) => { Term::Literal($crate::rules::term::Literal::Number($number as f64)) };
    ($word:ident) => { $word };
    ($head:ident ($($operand:tt $(($($inner:tt)*))?),*)) => {
        $head.around(const { &[$(term!($operand $(($($inner)*))?)),*] })
    };
}

macro_rules! rules {
    ($($group:ident {
        $($name:ident: $root:ident $pattern:tt => $new:tt $(($($operands:tt)*))?
            $(if $($condition:ident $(($($arguments:tt)*))?),+)?;)*
    })*) => {
        &[$($(Rule {
            name: stringify!($name),
            group: Group::$group,
            pattern: term!($root $pattern),
            replacement: term!($new $(($($operands)*))?),
            conditions: &[$($(term!($condition $(($($arguments)*))?)),+)?],
        },)*)*]
    };
}

pub(super) use {rules, term};
