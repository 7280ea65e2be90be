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
mod prospect;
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
pub use prospect::Prospect;
