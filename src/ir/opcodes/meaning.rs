//! Computes what an opcode makes of constants.
//!
//! The result is one that the device could have given. Whatever SPIR-V leaves undefined, such as a
//! division by zero or a shift by the width, is left for the device.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::Opcode;
use super::bits::Component;
use super::reals::{self, Real};
use super::vectors::{self, Reals};
use crate::ir::{Components, Id, Module, Scalar, Shape};

/// A scalar, a vector, or a matrix column by column.
#[derive(Clone)]
pub struct Constant {
    pub scalar: Scalar,
    pub components: Components,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    /// Only float results that need no rounding, and so are the same on every device.
    Exact,
    /// Any result within Vulkan's precision.
    Rounded,
}

/// The result that is asked for.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub scalar: Scalar,
    pub count: usize,
    pub precision: Precision,
}

type OfThreeVectors = fn(&[f64], &[f64], &[f64]) -> Option<Reals>;

/// The first ones work on one component of each operand, and the last four on whole operands.
/// Those that take an `f64` get only normal numbers and zero.
#[derive(Clone, Copy)]
pub enum Meaning {
    Unknown,
    Bits1(fn(Component) -> Option<u64>),
    Bits2(fn(Component, Component) -> Option<u64>),
    Bits3(fn(Component, Component, Component) -> Option<u64>),
    Bits4(fn(Component, Component, Component, Component) -> Option<u64>),
    Test(fn(Component, Component) -> bool),
    /// These three also get NaN and infinity.
    Classify(fn(f64) -> bool),
    Ordered(fn(Ordering) -> bool),
    Unordered(fn(Ordering) -> bool),
    Convert(fn(Component, Wanted) -> Option<u64>),
    /// A function that devices approximate.
    Smooth(fn(f64) -> f64),
    Real1(fn(f64) -> Option<Real>),
    Real2(fn(f64, f64) -> Option<Real>),
    Real3(fn(f64, f64, f64) -> Option<Real>),
    /// A float times a power of two.
    Scale,
    Whole(fn(&Constant, Wanted) -> Option<Components>),
    Vectors1(fn(&[f64]) -> Option<Reals>),
    Vectors2(fn(&[f64], &[f64]) -> Option<Reals>),
    Vectors3(OfThreeVectors),
}

impl Constant {
    pub fn of(module: &Module, id: Id) -> Option<Self> {
        if let Shape::Matrix { column, .. } = module.shape_of(id) {
            let columns = module.args(id).iter().map(|&column| module.components(column));
            let components: Components = columns.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
            return (!components.is_empty())
                .then_some(Self { scalar: module.numeric(column)?.0, components });
        }
        Some(Self { components: module.components(id)?, scalar: module.numeric_of(id)?.0 })
    }

    /// A scalar stands for every component.
    fn component(&self, index: usize) -> Component {
        Component { scalar: self.scalar, bits: self.components[index.min(self.components.len() - 1)] }
    }
}

impl Opcode {
    /// The result with `count` components of `scalar`.
    pub fn evaluate(
        self,
        (scalar, count): (Scalar, usize),
        operands: &[Constant],
        precision: Precision,
    ) -> Option<Constant> {
        let components = self.row().meaning.apply(operands, Wanted { scalar, count, precision })?;
        (components.len() == count).then_some(Constant { scalar, components })
    }
}

/// Applies `meaning` to each component of exactly `N` operands.
fn each<const N: usize>(
    operands: &[Constant],
    wanted: Wanted,
    meaning: impl Fn([Component; N]) -> Option<u64>,
) -> Option<Components> {
    let operands: &[Constant; N] = operands.try_into().ok()?;
    let component = |index| meaning(operands.each_ref().map(|operand| operand.component(index)));
    (0..wanted.count).map(|index| Some(component(index)? & wanted.scalar.mask())).collect()
}

/// Applies `meaning` to exactly `N` operands of floats.
fn whole<const N: usize>(
    operands: &[Constant],
    wanted: Wanted,
    meaning: impl Fn([&[f64]; N]) -> Option<Reals>,
) -> Option<Components> {
    let operands: SmallVec<[Reals; 3]> = operands.iter().map(vectors::reals).collect::<Option<_>>()?;
    let operands: &[Reals; N] = operands[..].try_into().ok()?;
    meaning(operands.each_ref().map(|it| &it[..]))?
        .iter()
        .map(|&it| Real::Approximate(it).round(wanted))
        .collect()
}

impl Meaning {
    fn apply(self, all: &[Constant], wanted: Wanted) -> Option<Components> {
        let order = |[a, b]: [Component; 2]| Some(a.comparable()?.partial_cmp(&b.comparable()?));
        match self {
            Self::Unknown => None,
            Self::Bits1(f) => each(all, wanted, |[a]| f(a)),
            Self::Bits2(f) => each(all, wanted, |[a, b]| f(a, b)),
            Self::Bits3(f) => each(all, wanted, |[a, b, c]| f(a, b, c)),
            Self::Bits4(f) => each(all, wanted, |[a, b, c, d]| f(a, b, c, d)),
            Self::Test(f) => each(all, wanted, |[a, b]| Some(f(a, b).into())),
            Self::Classify(f) => each(all, wanted, |[a]| Some(f(a.comparable()?).into())),
            Self::Ordered(f) => each(all, wanted, |pair| Some(order(pair)?.is_some_and(f).into())),
            Self::Unordered(f) => each(all, wanted, |pair| Some(order(pair)?.is_none_or(f).into())),
            Self::Convert(f) => each(all, wanted, |[a]| f(a, wanted)),
            Self::Smooth(f) => each(all, wanted, |[a]| Real::Approximate(f(a.ordinary()?)).round(wanted)),
            Self::Real1(f) => each(all, wanted, |[a]| f(a.ordinary()?)?.round(wanted)),
            Self::Real2(f) => each(all, wanted, |[a, b]| f(a.ordinary()?, b.ordinary()?)?.round(wanted)),
            Self::Real3(f) => {
                each(all, wanted, |[a, b, c]| f(a.ordinary()?, b.ordinary()?, c.ordinary()?)?.round(wanted))
            }
            Self::Scale => each(all, wanted, |[a, b]| reals::scale(a.ordinary()?, b.signed())?.round(wanted)),
            Self::Whole(f) => f(all.first()?, wanted),
            Self::Vectors1(f) => whole(all, wanted, |[a]| f(a)),
            Self::Vectors2(f) => whole(all, wanted, |[a, b]| f(a, b)),
            Self::Vectors3(f) => whole(all, wanted, |[a, b, c]| f(a, b, c)),
        }
    }
}
