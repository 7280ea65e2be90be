//! The transformations. `pipeline` has their order.
//!
//! A pass reads instructions through views and changes them through the editor. It names no opcode of
//! SPIR-V's, no flag and no operand position; `tests/layout.rs` holds it to that.

pub mod conform;
mod context;
mod cost;
pub mod dead_globals;
pub mod hoist;
pub mod in_place;
pub mod inline;
pub mod legalize;
pub mod merge_loads;
pub mod narrow;
pub mod no_undef;
pub mod parameters;
pub mod promote;
mod prospect;
pub mod regroup;
pub mod select_to_phi;
pub mod share;
pub mod simplify;
pub mod sink;
pub mod specialize;
mod spill;
pub mod strip_debug;
pub mod strip_non_semantic;
pub mod sweep;
pub mod tables;
pub mod trim_members;
pub mod unread;
pub mod unroll;
pub mod varyings;
pub mod vectorize;
pub mod wave;

pub use context::Context;
pub use prospect::Prospect;
