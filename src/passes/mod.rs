//! The transformations. `pipeline` has their order.

mod context;
mod cost;
pub mod dead_globals;
mod fold;
pub mod hoist;
pub mod inline;
pub mod legalize;
pub mod no_undef;
pub mod parameters;
pub mod promote;
mod rules;
pub mod select_to_phi;
pub mod simplify;
pub mod sink;
pub mod specialize;
mod spill;
pub mod strip_debug;
pub mod strip_non_semantic;
pub mod sweep;
pub mod tables;
pub mod trim_members;
pub mod unroll;
mod values;
pub mod wave;

pub use context::Context;

/// What another round of passes is likely to gain, after one that has changed a function.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Prospect {
    #[default]
    Nothing,
    /// An instruction here and there.
    Slight,
    Good,
}

impl Prospect {
    pub fn raise(&mut self, to: Self) {
        *self = to.max(*self);
    }
}
