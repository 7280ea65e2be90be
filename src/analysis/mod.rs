//! What passes need to know. Nothing here changes the meaning of a module.

mod alias;
mod calls;
mod divergence;
mod facts;
mod invariance;
mod private;
#[cfg(test)]
mod safe_defaults;

pub use alias::root_of;
pub use calls::{CallGraph, Calls};
pub use divergence::{Divergence, Fact, Purpose, Varies, is_idempotent, subject_position};
pub use facts::{Facts, can_be_rebuilt, descriptor_index, has_only_hints, is_in_bounds};
pub use invariance::mark_invariant;
pub use private::PrivateUses;
